"""Playing a built character as a server does. It imports nothing that authors one."""
