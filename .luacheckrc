-- Only what Lua 5.1, LuaJIT and Lua 5.4 all have. A file that needs more names it in a "luacheck: read globals" comment.
std = "min"
max_line_length = 120
files["spec"] = { std = "max+busted" }
files["examples/love"] = { std = "luajit+love" }
files["playground"] = { std = "lua54" }
files["lua/prowl/types"] = { unused_args = false, ignore = { "211", "241" } }
