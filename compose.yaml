# Two replicas of BPE Lab behind a proxy: `docker compose up --build -d`. See docs/hosting.md.
name: bpe-lab

x-replica: &replica
  build:
    context: .
    target: app
  init: true # ends the workers along with the server
  restart: unless-stopped
  environment:
    BPE_LAB_BASE_PATH: ${BPE_LAB_BASE_PATH:-}
    # These are passed on if they are set.
    BPE_LAB_ALLOW:
    BPE_LAB_MIRROR:
    HF_ENDPOINT:
    HF_TOKEN:
  volumes:
    - vocabularies:/vocabularies

services:
  # A replica draws its pages on one core. To add one, copy a line and name it in BPE_LAB_REPLICAS.
  replica-1: *replica
  replica-2: *replica

  proxy:
    build:
      context: .
      target: proxy
    restart: unless-stopped
    environment:
      BPE_LAB_SITE: ${BPE_LAB_SITE:-:80}
      BPE_LAB_BASE_PATH: ${BPE_LAB_BASE_PATH:-}
      BPE_LAB_REPLICAS: replica-1:8501 replica-2:8501
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - certificates:/data

volumes:
  vocabularies:
  certificates:
