package file

var AnnounceWrite = announceWrite
