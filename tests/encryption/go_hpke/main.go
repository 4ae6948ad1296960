// Opens and seals HPKE messages with Go's standard library, for the interoperation test.
// Each input line is a request in JSON, and each output line is its answer.
package main

import (
	"crypto/hpke"
	"encoding/json"
	"log"
	"os"
)

type request struct {
	Suite              uint16
	Seed, Info, Sealed []byte
}

// Resealed holds the same plaintext, sealed anew to the same key.
type answer struct {
	Plaintext, Resealed []byte
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	kdf, aead := hpke.HKDFSHA256(), hpke.AES256GCM()
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for input.More() {
		var r request
		must(0, input.Decode(&r))
		key := must(must(hpke.NewKEM(r.Suite)).NewPrivateKey(r.Seed))
		plaintext := must(hpke.Open(key, kdf, aead, r.Info, r.Sealed))
		resealed := must(hpke.Seal(key.PublicKey(), kdf, aead, r.Info, plaintext))
		must(0, output.Encode(answer{plaintext, resealed}))
	}
}
