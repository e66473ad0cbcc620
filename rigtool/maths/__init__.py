"""Array maths. Quaternions are xyzw; matrices act on column vectors."""
