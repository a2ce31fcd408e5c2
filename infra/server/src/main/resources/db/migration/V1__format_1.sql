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
    expires_at timestamptz
);
create index credentials_by_hash on credentials (hash);

create table idempotency_keys (
    actor text not null,
    key text not null,
    request_hash text not null,
    operation_id text,
    created_at timestamptz not null default now(),
    primary key (actor, key)
);
create index idempotency_keys_by_age on idempotency_keys (created_at);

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
    document text not null
);
create index view_volumes_by_name on view_volumes (name, position);
create index view_volumes_needing_attention on view_volumes (position) where attention;

create table view_operations (
    id text primary key,
    position bigint not null unique,
    volume text,
    removes text,
    document text not null
);
create index view_operations_by_volume on view_operations (volume, position);
create index view_operations_by_removal on view_operations (removes) where removes is not null;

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
    operation text
);
create index view_audit_by_volume on view_audit (volume, position);
create index view_audit_by_operation on view_audit (operation, position);
