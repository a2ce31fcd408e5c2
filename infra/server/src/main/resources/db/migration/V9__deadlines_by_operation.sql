-- So that an operation's deadlines can go when it ends. Those of an earlier release have none, and stay until they fire.
alter table deadlines add column operation_id text;
create index deadlines_by_operation on deadlines (operation_id);
