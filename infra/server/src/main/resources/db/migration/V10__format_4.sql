insert into stored_format values (4, '0.4.0');

-- The nodes of a volume's in-sync replicas. PostgreSQL's JSON refuses some escapes that a label may hold, so all become spaces first.
alter table view_volumes add column synced text not null default '';
update view_volumes set synced = coalesce((
    select string_agg(replica #>> '{placement,node,id}', ' ' order by place)
    from json_array_elements(regexp_replace(document, '\\u[0-9a-fA-F]{4}', '\\u0020', 'g')::json -> 'replicas')
        with ordinality as replicas (replica, place)
    where replica ->> 'state' = 'in-sync'), '')
where nodes <> '';

-- When each volume's health last changed, of the events that the views hold.
update view_volumes
set document = left(document, -1) || ',"healthSince":"' || to_char(changed.time at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US') || 'Z"}'
from (select distinct on (aggregate_id) aggregate_id, time from events
      where type = 'volume.health-changed' and position <= (select max(position) from view_audit)
      order by aggregate_id, position desc) changed
where changed.aggregate_id = view_volumes.id;

-- A transaction that changes what callers or nodes rely on waits for its commit to be flushed, on synchronous standbys too,
-- whatever the database, the role or a pooled session has set. Only remote_apply is stronger.
create function commit_synchronously() returns trigger language plpgsql as $$
begin
    if current_setting('synchronous_commit') not in ('on', 'remote_apply') then
        perform set_config('synchronous_commit', 'on', true);
    end if;
    return null;
end $$;

-- Tokens that were revoked, so that neither a server's start nor an old backup brings one back. One that is revoked again after a
-- restore is not logged until the recovery.
create table revoked_tokens (
    hash text primary key,
    name text not null,
    role text not null,
    expires_at timestamptz,
    revoked_at timestamptz not null default now(),
    logged boolean not null
);

-- Each pair of nodes' key is derived from nbd_secret. nbd_key is the key that 0.3.0's nodes share.
alter table security
    add column nbd_secret text,
    add column nbd_previous_secret text,
    add column nbd_generation bigint not null default 0,
    add column nbd_previous bigint not null default 0,
    add column nbd_phase text not null default 'DROP',
    add column nbd_finished_at timestamptz;

-- What each node last said when it asked for its keys, and since when it has been at its stage of a rotation.
create table key_holders (
    node_id text primary key,
    document text not null,
    since timestamptz not null
);
insert into key_holders
select node_id, json_build_object('privateLink', capable.node_id is not null, 'serves', serving.node_id is not null,
    'takesPairs', false, 'addresses', '[]'::json, 'transfers', '[]'::json)::text, now()
from nbd_capable_nodes capable full join nbd_tls_nodes serving using (node_id);
drop table nbd_capable_nodes, nbd_tls_nodes;

do $$
declare
    relied_on text;
begin
    foreach relied_on in array array['events', 'credentials', 'idempotency_keys', 'console_passes', 'security',
        'key_holders', 'ring_secrets', 'recovery_hold']
    loop
        execute format('create trigger commit_synchronously before insert or update or delete on %I'
            || ' for each statement execute function commit_synchronously()', relied_on);
    end loop;
end $$;

-- The one agent that runs as a node, and since when.
alter table credentials add column instance text, add column instance_since timestamptz;

-- Nothing reads this column, and 0.3.0 filled every column of the audit's index.
alter table security drop column began_plain;
alter table view_audit alter nodes set not null, alter actor set not null, alter initiator set not null,
    alter type set not null, alter time set not null;

-- When a server was last able to record events. Unlike the table of servers, it outlives a crash of PostgreSQL.
create table control_plane (only_row boolean primary key default true check (only_row), seen_at timestamptz not null);

-- Backup targets. Their secrets are in no event, so they have a table of their own.
create table view_targets (id text primary key, document text not null);
create table target_secrets (name text primary key, store_id text not null, document text not null);
create trigger commit_synchronously before insert or update or delete on target_secrets
    for each statement execute function commit_synchronously();
alter table view_volumes add column backups boolean not null default false;
create index view_volumes_with_backups on view_volumes (position) where backups;

-- How the last copy of the log to each target went.
create table control_plane_backups (name text primary key, store_id text not null, document text not null);
