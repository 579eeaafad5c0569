import "crypto/sha256"

// prepare returns the call to time. Whatever is done before that is not timed.
func prepare(fields [][]byte) func() []byte {
	secret := fields[0]
	return func() []byte {
		digest := sha256.Sum256(secret)
		return digest[:]
	}
}
