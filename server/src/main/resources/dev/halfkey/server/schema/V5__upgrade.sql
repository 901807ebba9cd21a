-- For SQLite and PostgreSQL alike. policy.proto explains the columns.

CREATE TABLE policy (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  set_at BIGINT NOT NULL,
  text TEXT NOT NULL,
  tag ${bytes} NOT NULL
);

-- A PolicyUsage. It is part of the key's row, so that a total cannot be reset by deleting a row.
ALTER TABLE keys ADD COLUMN usage ${bytes};

-- Finds the last change of policy, which an old copy of the policy's row would contradict.
CREATE INDEX audit_of_policy ON audit (at) WHERE action = 'policy';
