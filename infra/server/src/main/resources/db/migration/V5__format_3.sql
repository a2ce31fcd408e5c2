insert into stored_format values (3, '0.3.0');

alter table view_volumes add column chores boolean not null default false;
create index view_volumes_with_chores on view_volumes (position) where chores;

-- Folded states, which only save time. Any row may be deleted.
create table checkpoints (
    fold text not null,
    of_aggregate text not null,
    event_id text not null,
    code text not null,
    state bytea not null,
    primary key (fold, of_aggregate)
);
