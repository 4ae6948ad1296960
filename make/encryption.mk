.PHONY: bench-encryption

bench-encryption: build ## Time column encryption against aes_encrypt and a pandas UDF (5 GB of disk)
	python -m benchmarks.encryption $(ENCRYPTION)
