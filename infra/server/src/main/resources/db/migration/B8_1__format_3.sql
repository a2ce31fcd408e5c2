-- The tables of a new database, to which the later migrations are applied. Flyway skips this baseline in a database that has a history.

-- A row for each format that this database has had, and the first version that reads it.
create table stored_format (
    format integer primary key,
    since_version text not null
);
insert into stored_format values (3, '0.3.0');

-- The log. Axon appends to it; the sequencer then gives each committed event its position and hash, once.
create table events (
    global_index bigint generated always as identity primary key,
    id text not null unique,
    aggregate_type text not null,
    aggregate_id text not null,
    sequence bigint not null,
    time timestamptz not null,
    type text not null,
    revision text not null,
    payload bytea not null,
    metadata bytea not null,
    position bigint,
    hash bytea,
    unique (aggregate_id, sequence)
);
create unique index events_by_position on events (position) where position is not null;
create index events_unsequenced on events (global_index) where position is null;

-- How far each processor has read, and which server holds it.
create table processor_tokens (
    processor text not null,
    segment integer not null,
    token bytea,
    token_type text,
    claimed_at text,
    owner text,
    primary key (processor, segment)
);

create table sagas (
    saga_id text primary key,
    saga_type text not null,
    revision text,
    state bytea not null
);

create table saga_associations (
    id bigint generated always as identity primary key,
    association_key text not null,
    association_value text,
    saga_id text not null,
    saga_type text not null
);
create index saga_associations_by_value on saga_associations (association_value);
create index saga_associations_by_saga on saga_associations (saga_id);

-- Events whose saga kept failing. They are tried again when a server starts.
create table parked_events (
    event_id text primary key,
    operation_id text,
    run text,
    error text not null
);

-- The columns are db-scheduler's.
create table deadlines (
    task_name text not null,
    task_instance text not null,
    task_data bytea,
    execution_time timestamptz not null,
    picked boolean not null,
    picked_by text,
    last_success timestamptz,
    last_failure timestamptz,
    consecutive_failures integer,
    last_heartbeat timestamptz,
    version bigint not null,
    priority smallint,
    primary key (task_name, task_instance)
);
create index deadlines_by_time on deadlines (execution_time);

-- Only hashes are kept, and no event holds even those.
create table credentials (
    id text primary key,
    hash text not null,
    role text not null,
    name text not null,
    expires_at timestamptz,
    created_at timestamptz,
    created_by text
);
create index credentials_by_hash on credentials (hash);

-- The console's tickets and sessions. Each holds the token that it stands for, under a key that only its bearer has.
create table console_passes (
    hash text primary key,
    actor text not null,
    sealed text not null,
    expires_at timestamptz not null
);
create index console_passes_by_actor on console_passes (actor, expires_at);

-- One row. No event holds any of it.
create table security (
    began_plain boolean not null,
    nbd_key text,
    ca_certificate text,
    ca_key text
);
insert into security (began_plain) values (false);

-- The nodes that reach the server by a link that is safe for nbd_key.
create table nbd_capable_nodes (
    node_id text primary key,
    version text not null
);

-- The nodes that serve by TLS once there is a key, so that the client of an import or an export needs it too.
create table nbd_tls_nodes (node_id text primary key);

-- What a new voter of the corosync ring needs. No event holds it; the voters offer it again if it is lost.
create table ring_secrets (
    key text,
    file text
);
insert into ring_secrets values (null, null);

create table idempotency_keys (
    actor text not null,
    key text not null,
    request_hash text not null,
    operation_id text,
    created_at timestamptz not null default now(),
    primary key (actor, key)
);
create index idempotency_keys_by_age on idempotency_keys (created_at);

-- One row for each run of a server. Neither table is logged: both are filled again within seconds, and a slow disk must
-- not make a server or a node look dead.
create unlogged table servers (
    run text primary key,
    name text not null,
    format integer not null,
    joined_at timestamptz not null,
    seen_at timestamptz not null,
    evicted boolean not null,
    state_position bigint not null
);

-- What each node has last told one server, for the others.
create unlogged table node_readings (
    node text not null,
    kind text not null,
    run text not null,
    at timestamptz not null,
    reading bytea not null,
    primary key (node, kind)
);

-- One row while the log waits for a recovery.
create table recovery_hold (
    only_row boolean primary key check (only_row),
    reason text not null,
    generation integer not null
);

-- Where a topic's records are sorted, while a recovery reads its history from Kafka.
create unlogged table recovery_records (
    position bigint not null,
    generation integer not null,
    value bytea not null,
    metadata bytea not null,
    hash bytea not null,
    primary key (position, generation)
);

-- Folded states, which only save time. Any row may be deleted.
create table checkpoints (
    fold text not null,
    of_aggregate text not null,
    event_id text not null,
    code text not null,
    state bytea not null,
    primary key (fold, of_aggregate)
);

-- Everything below is folded from the log.
create table view_cluster (
    id text primary key,
    document text not null
);

create table view_nodes (
    id text primary key,
    name text collate "C" not null,
    document text not null
);
create index view_nodes_by_name on view_nodes (name);

create table view_volumes (
    id text primary key,
    name text collate "C" not null,
    position bigint not null,
    live boolean not null,
    attention boolean not null,
    nodes text not null,
    document text not null,
    chores boolean not null default false,
    state text not null default '',
    health text not null default '',
    bytes bigint not null default 0,
    attached text,
    words text not null default ''
);
create index view_volumes_by_name on view_volumes (name, position);
create index view_volumes_needing_attention on view_volumes (position) where attention;
create index view_volumes_with_chores on view_volumes (position) where chores;
create index view_volumes_counted on view_volumes (health, state) include (bytes) where live;
create index view_volumes_unwell on view_volumes (health, name) where live and health <> 'healthy';

create table view_operations (
    id text primary key,
    position bigint not null unique,
    volume text,
    removes text,
    document text not null,
    state text not null default '',
    target text not null default ''
);
create index view_operations_by_volume on view_operations (volume, position);
create index view_operations_by_removal on view_operations (removes) where removes is not null;
create index view_operations_by_state on view_operations (state, position);
create index view_operations_by_node on view_operations (target, position) where volume is null;

create table view_orders (
    id text primary key,
    node text not null,
    position bigint not null,
    document text not null
);
create index view_orders_by_node on view_orders (node, position);

create table view_audit (
    position bigint primary key,
    volume text,
    operation text,
    nodes text[] collate "C",
    actor text collate "C",
    initiator text collate "C",
    type text collate "C",
    time timestamptz
);
create index view_audit_by_volume on view_audit (volume, position);
create index view_audit_by_operation on view_audit (operation, position);
create index view_audit_by_node on view_audit using gin (nodes);
create index view_audit_by_actor on view_audit (actor, position);
create index view_audit_by_initiator on view_audit (initiator, position);
create index view_audit_by_type on view_audit (type, position);
create index view_audit_by_time on view_audit (time, position);
