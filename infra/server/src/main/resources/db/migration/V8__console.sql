-- What volumes and operations are searched and counted by. The next migration fills in the older volumes.
alter table view_volumes
    add column state text not null default '',
    add column health text not null default '',
    add column bytes bigint not null default 0,
    add column attached text,
    add column words text not null default '';
create index view_volumes_counted on view_volumes (health, state) include (bytes) where live;
create index view_volumes_unwell on view_volumes (health, name) where live and health <> 'healthy';

-- A quote inside a JSON string is escaped, so these match keys only, and the first of each is the operation's own.
alter table view_operations
    add column state text not null default '',
    add column target text not null default '';
update view_operations set
    state = coalesce(substring(document from '"state":"([^"]*)"'), ''),
    target = coalesce(substring(document from '"target":"([^"]*)"'), '');
create index view_operations_by_state on view_operations (state, position);
create index view_operations_by_node on view_operations (target, position) where volume is null;

-- The console's tickets and sessions. Each holds the token that it stands for, under a key that only its bearer has.
create table console_passes (
    hash text primary key,
    actor text not null,
    sealed text not null,
    expires_at timestamptz not null
);
create index console_passes_by_actor on console_passes (actor, expires_at);
