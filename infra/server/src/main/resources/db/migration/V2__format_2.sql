-- A row for each format that this database has had since the first, and the first version that reads it.
create table stored_format (
    format integer primary key,
    since_version text not null
);
insert into stored_format values (2, '0.2.0');

-- What a new voter of the corosync ring needs. No event holds it; the voters offer it again if it is lost.
create table ring_secrets (
    key text,
    file text
);
insert into ring_secrets values (null, null);
