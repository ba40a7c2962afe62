CREATE TABLE format (version bigint NOT NULL, fingerprint bytea NOT NULL, log_list bytea NOT NULL);

CREATE TABLE keys (
    rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL UNIQUE, name text NOT NULL, digest bytea NOT NULL UNIQUE, scopes text NOT NULL,
    profile text, rate_limit bigint, created bigint NOT NULL, expires bigint, revoked bigint);

CREATE TABLE state (
    id bytea PRIMARY KEY, owner bytea NOT NULL, caller text NOT NULL, name text NOT NULL,
    expires_us bigint NOT NULL, bytes bigint NOT NULL, items bytea NOT NULL);
-- Sealed values do not compress.
ALTER TABLE state ALTER items SET STORAGE EXTERNAL;
CREATE INDEX ON state (expires_us);
CREATE INDEX ON state (owner, expires_us);
CREATE TABLE state_totals (owner bytea PRIMARY KEY, keys bigint NOT NULL, bytes bigint NOT NULL);

CREATE TABLE reviews (
    id text COLLATE "C" PRIMARY KEY, caller text NOT NULL, request text NOT NULL, grounds text NOT NULL,
    decision_id text NOT NULL, latest_decision_id text NOT NULL, repeats bigint NOT NULL DEFAULT 0,
    status text NOT NULL, created float8 NOT NULL, lifetime float8 NOT NULL, expires float8 NOT NULL,
    reserved_by text, reserved_until float8 NOT NULL DEFAULT 0, ruling text, used_by text);
-- A hash index takes text of any length.
CREATE INDEX ON reviews USING hash (request);
CREATE INDEX ON reviews (id) WHERE status = 'pending';
CREATE INDEX ON reviews (status, expires);
CREATE INDEX ON reviews (used_by) WHERE used_by IS NOT NULL;
CREATE TABLE views (review text COLLATE "C" PRIMARY KEY, view bytea NOT NULL);

CREATE TABLE logs (
    log integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, replica text COLLATE "C" NOT NULL UNIQUE,
    origin text NOT NULL UNIQUE, keys bytea NOT NULL, head bytea NOT NULL);
CREATE TABLE records (
    log integer, position bigint CHECK (position >= 0),
    id bytea NOT NULL, caller bytea NOT NULL, session bytea NOT NULL, is_remote boolean NOT NULL,
    nodes bytea NOT NULL, seal bytea NOT NULL, leaf bytea NOT NULL, PRIMARY KEY (log, position))
    -- Compressing a record costs more than writing it.
    WITH (toast_tuple_target = 8160);
CREATE INDEX ON records (id);
CREATE INDEX records_by_session ON records (sha256(sha256(caller) || session), id, log, position) WHERE session <> '';
CREATE TABLE kept_nodes (log integer, position bigint, nodes bytea NOT NULL, PRIMARY KEY (log, position));
CREATE TABLE checkpoints (log integer, size bigint, root bytea NOT NULL, PRIMARY KEY (log, size));
CREATE TABLE log_values (log integer, name text, value bytea NOT NULL, PRIMARY KEY (log, name));

-- The planner's statistics are samples of a column, and would keep what was erased or dropped.
ALTER TABLE records ALTER id SET STATISTICS 0, ALTER session SET STATISTICS 0, ALTER leaf SET STATISTICS 0;
ALTER INDEX records_by_session ALTER 1 SET STATISTICS 0;
ALTER TABLE state ALTER name SET STATISTICS 0, ALTER items SET STATISTICS 0;
ALTER TABLE reviews ALTER request SET STATISTICS 0, ALTER grounds SET STATISTICS 0, ALTER ruling SET STATISTICS 0;
ALTER TABLE views ALTER view SET STATISTICS 0;
