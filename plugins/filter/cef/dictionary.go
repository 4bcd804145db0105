package cef

import (
	"strings"

	"github.com/numastash/numastash/plugins/internal/cef"
)

// kind is the type that CEF's dictionary gives an extension.
type kind uint8

const (
	kindCustom kind = iota // not in the dictionary
	kindText
	kindInteger
	kindDecimal
	kindAddress // IPv4 or IPv6, since CEF 1 allows both where CEF 0 had one
	kindMAC
	kindTime
)

func kindOf(key string) kind {
	switch key {
	case "cnt", "deviceDirection", "dpid", "dpt", "dvcpid", "eventId", "flexNumber1", "flexNumber2", "fsize", "in", "oldFileSize", "out",
		"sourceTranslatedPort", "spid", "spt", "type":
		return kindInteger
	case "dlat", "dlong", "slat", "slong":
		return kindDecimal
	case "agentTranslatedAddress", "agt", "deviceTranslatedAddress", "dst", "dvc", "sourceTranslatedAddress", "src":
		return kindAddress
	case "amac", "dmac", "dvcmac", "smac":
		return kindMAC
	case "art", "deviceCustomDate1", "deviceCustomDate2", "end", "fileCreateTime", "fileModificationTime", "flexDate1", "mrt",
		"oldFileCreateTime", "oldFileModificationTime", "rt", "start":
		return kindTime
	case "act", "agentDnsDomain", "agentNtDomain", "agentTranslatedZoneExternalID", "agentTranslatedZoneURI", "agentZoneExternalID",
		"agentZoneURI", "ahost", "aid", "app", "at", "atz", "av", "cat", "catdt", "customerExternalID", "customerURI",
		"destinationDnsDomain", "destinationServiceName", "destinationTranslatedAddress", "destinationTranslatedPort",
		"destinationTranslatedZoneExternalID", "destinationTranslatedZoneURI", "destinationZoneExternalID", "destinationZoneURI",
		"deviceCustomDate1Label", "deviceCustomDate2Label", "deviceDnsDomain", "deviceExternalId", "deviceFacility",
		"deviceInboundInterface", "deviceNtDomain", "deviceOutboundInterface", "devicePayloadId", "deviceProcessName",
		"deviceTranslatedZoneExternalID", "deviceTranslatedZoneURI", "deviceZoneExternalID", "deviceZoneURI", "dhost", "dntdom",
		"dpriv", "dproc", "dtz", "duid", "duser", "dvchost", "externalId", "fileHash", "fileId", "filePath", "filePermission",
		"fileType", "flexDate1Label", "flexNumber1Label", "flexNumber2Label", "flexString1", "flexString1Label", "flexString2",
		"flexString2Label", "fname", "msg", "oldFileHash", "oldFileId", "oldFileName", "oldFilePath", "oldFilePermission",
		"oldFileType", "outcome", "proto", "rawEvent", "reason", "request", "requestClientApplication", "requestContext",
		"requestCookies", "requestMethod", "shost", "sntdom", "sourceDnsDomain", "sourceServiceName", "sourceTranslatedZoneExternalID",
		"sourceTranslatedZoneURI", "sourceZoneExternalID", "sourceZoneURI", "spriv", "sproc", "suid", "suser":
		return kindText
	default:
		return numberedKind(key)
	}
}

// numberedKind knows the keys that count from 1 to 15, such as cs4 and cs4Label.
func numberedKind(key string) kind {
	key, isLabel := strings.CutSuffix(key, "Label")
	stem := key
	for stem != "" && cef.IsDigit(stem[len(stem)-1]) {
		stem = stem[:len(stem)-1]
	}
	if n := key[len(stem):]; n == "" || n[0] == '0' || len(n) > 2 || len(n) == 2 && n > "15" {
		return kindCustom
	}
	var found kind
	switch stem {
	case "cs":
		found = kindText
	case "cn":
		found = kindInteger
	case "cfp":
		found = kindDecimal
	case "c6a":
		found = kindAddress
	default:
		return kindCustom
	}
	if isLabel {
		return kindText
	}
	return found
}
