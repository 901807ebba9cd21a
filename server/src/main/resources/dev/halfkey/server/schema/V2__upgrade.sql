-- For SQLite and PostgreSQL alike. Each default is the right value for a row of release 1.0.0.
--
-- A node of release 1.0.0 that is still running knows nothing of sharings, so it must fail. It reads keys.client before
-- every use of a key, and writes audit.path in every transaction that it acknowledges. Both are renamed here.

-- Waits for the writes that are under way, which could otherwise deadlock with this one.
${lockAll};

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

CREATE TABLE sharings (
  client TEXT NOT NULL,
  id ${bytes} NOT NULL,
  creator TEXT NOT NULL,
  key_id ${bytes} NOT NULL,
  name TEXT NOT NULL,
  description ${bytes} NOT NULL,
  lock_reason TEXT NOT NULL,
  lock_epoch INTEGER NOT NULL,
  PRIMARY KEY (client, id)
);

-- Each key becomes its own first sharing. A lock stays with the key only if it came from a decryption.
INSERT INTO sharings
  SELECT client, id, client, id, name, description, CASE WHEN lock_gated THEN '' ELSE lock_reason END, epoch FROM keys;

CREATE INDEX sharings_by_key ON sharings (creator, key_id);

-- Not unique: a client may hold several sharings of one key, and those of deleted keys stay.
CREATE INDEX sharings_by_name ON sharings (client, name);

DROP INDEX keys_by_name;
ALTER TABLE keys RENAME COLUMN client TO creator;
ALTER TABLE keys DROP COLUMN description;
ALTER TABLE keys ADD COLUMN owner TEXT NOT NULL DEFAULT '';
UPDATE keys SET owner = creator, lock_reason = CASE WHEN lock_gated THEN lock_reason ELSE '' END;
CREATE UNIQUE INDEX keys_by_name ON keys (owner, name) WHERE NOT deleted;

ALTER TABLE generations RENAME COLUMN key_id TO sharing_id;
ALTER TABLE fences RENAME COLUMN key_id TO sharing_id;

-- How many rows of keys each client has created, so that checking its quota does not read them all.
CREATE TABLE key_counts (
  creator TEXT PRIMARY KEY,
  total BIGINT NOT NULL
);

INSERT INTO key_counts SELECT creator, COUNT(*) FROM keys GROUP BY creator;

ALTER TABLE audit RENAME COLUMN path TO key_path;
ALTER TABLE audit ADD COLUMN creator TEXT NOT NULL DEFAULT '';

-- Does for the other users of a key what audit_by_key does for its creator.
CREATE INDEX audit_by_creator ON audit (creator, key_id, ordinal, at) WHERE creator <> '';
