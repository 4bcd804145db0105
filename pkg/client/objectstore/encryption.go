package objectstore

import (
	"cmp"
	"strings"

	"github.com/minio/minio-go/v7/pkg/encrypt"

	"github.com/numastash/numastash/pkg/config"
)

// Encryption is the settings of those who write to a bucket.
type Encryption struct {
	ServerSideEncryption          bool   `default:"false" desc:"Whether each upload asks the server to encrypt it. Without it, the bucket's default holds."`
	ServerSideEncryptionAlgorithm string `oneof:"aes256,aws:kms" desc:"Whose key encrypts it: the server's (aes256), or one of KMS. The default is aws:kms with SSEKMS_KEY_ID, and else aes256."`
	SsekmsKeyID                   string `desc:"The KMS key. Without it, that is the account's default key."`
}

// Encrypt has all that is written to the bucket encrypted as the settings say. It must come before any use.
func (b *Bucket) Encrypt(e Encryption) (err error) {
	algorithm := strings.ToLower(e.ServerSideEncryptionAlgorithm)
	switch {
	case !e.ServerSideEncryption && cmp.Or(algorithm, e.SsekmsKeyID) != "":
		return config.Wrongf("SERVER_SIDE_ENCRYPTION", "must be true, since an algorithm or a key is set")
	case !e.ServerSideEncryption:
	case algorithm == "aes256" && e.SsekmsKeyID != "":
		return config.Wrongf("SSEKMS_KEY_ID", "has no use with the algorithm aes256")
	case algorithm == "aws:kms" || e.SsekmsKeyID != "":
		b.encryption, err = encrypt.NewSSEKMS(e.SsekmsKeyID, nil)
	default:
		b.encryption = encrypt.NewSSE()
	}
	return err
}
