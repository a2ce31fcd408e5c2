-- One row. No event holds any of it.
create table security (
    -- A cluster of an earlier release has clients and agents that speak plain HTTP.
    began_plain boolean not null,
    nbd_key text,
    ca_certificate text,
    ca_key text
);
insert into security (began_plain) select exists (select from events);

-- The nodes that could use nbd_key, and the version that said so.
create table nbd_capable_nodes (
    node_id text primary key,
    version text not null
);

-- The nodes that serve by TLS once there is a key, so that the client of an import or an export needs it too.
create table nbd_tls_nodes (node_id text primary key);

alter table credentials add column created_at timestamptz, add column created_by text;
