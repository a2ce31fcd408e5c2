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
