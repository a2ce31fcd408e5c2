insert into stored_format values (3, '0.3.0');

alter table view_volumes add column chores boolean not null default false;
create index view_volumes_with_chores on view_volumes (position) where chores;
