release: signoff migrate
web: signoff web --host 0.0.0.0
worker: signoff worker
