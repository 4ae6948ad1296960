# Shows one private key to the jobs, at /run/secrets/ringspark.key, without putting it in ./data:
#
#   export RINGSPARK_KEY_FILE=team.key COMPOSE_FILE=docker-compose.yml:cluster_configs/compose.keys.yml
x-key: &key
  secrets:
    - source: ringspark_key
      target: ringspark.key

services:
  worker: *key
  submit: *key
  service: *key

secrets:
  ringspark_key:
    file: ${RINGSPARK_KEY_FILE:?name the private key's file}
