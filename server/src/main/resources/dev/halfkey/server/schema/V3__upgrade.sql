-- server_store.proto explains the columns. A row outlives its sharing, so that no restore brings that sharing back.
CREATE TABLE grants (
  client TEXT NOT NULL,
  sharing_id ${bytes} NOT NULL,
  creator TEXT NOT NULL,
  key_id ${bytes} NOT NULL,
  user_pin ${bytes} NOT NULL,
  owner_pin ${bytes} NOT NULL,
  offer ${bytes} NOT NULL,
  ended BOOLEAN NOT NULL,
  tag ${bytes} NOT NULL,
  PRIMARY KEY (client, sharing_id)
);

-- A key with a row here is deleted only after a wait, which starts when its owner first asks.
CREATE TABLE deletion_delays (
  creator TEXT NOT NULL,
  key_id ${bytes} NOT NULL,
  delay BIGINT NOT NULL,
  asked_at BIGINT NOT NULL,
  asked_by ${bytes} NOT NULL,
  PRIMARY KEY (creator, key_id)
);
