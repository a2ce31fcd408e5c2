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
