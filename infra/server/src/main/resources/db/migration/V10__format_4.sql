insert into stored_format values (4, '0.4.0');
