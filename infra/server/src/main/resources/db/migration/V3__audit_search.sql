-- What else the audit trail is searched by. Older rows get these values from a replay, which the server starts by itself.
alter table view_audit
    add column nodes text[] collate "C",
    add column actor text collate "C",
    add column initiator text collate "C",
    add column type text collate "C",
    add column time timestamptz;
create index view_audit_by_node on view_audit using gin (nodes);
create index view_audit_by_actor on view_audit (actor, position);
create index view_audit_by_initiator on view_audit (initiator, position);
create index view_audit_by_type on view_audit (type, position);
create index view_audit_by_time on view_audit (time, position);
