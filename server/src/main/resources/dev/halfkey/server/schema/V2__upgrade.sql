-- For SQLite and PostgreSQL alike. Each default is the right value for a row of release 1.0.0.

-- What a Lindell key's failures can have leaked. server_store.proto explains both columns.
ALTER TABLE keys ADD COLUMN decryptions BIGINT NOT NULL DEFAULT 0;
ALTER TABLE keys ADD COLUMN earlier_failures INTEGER NOT NULL DEFAULT 0;

-- Shows that a token was made while the clock was ahead.
ALTER TABLE invitations ADD COLUMN created_at BIGINT NOT NULL DEFAULT 0;

-- When each peer was last removed, so that restoring an earlier backup does not pin it again.
CREATE TABLE removed_peers (
  name TEXT PRIMARY KEY,
  removed_at BIGINT NOT NULL
);

-- Release 1.0.0 recorded a removal only in the audit log, as "NAME removed".
INSERT INTO removed_peers
  SELECT SUBSTR(detail, 1, LENGTH(detail) - 8), MAX(at) FROM audit
  WHERE action = 'peer' AND detail LIKE '% removed' GROUP BY detail;

-- The SHA-256 of the first block of each backup written here, which identifies it without its passphrase.
CREATE TABLE backups (
  fingerprint ${bytes} PRIMARY KEY
);

-- Eight bytes keep the index small, and digests that differ only in bytes that ECDSA ignores share an entry.
CREATE INDEX audit_by_digest ON audit (SUBSTR(digest, 1, 8));

CREATE INDEX audit_by_time ON audit (at);
