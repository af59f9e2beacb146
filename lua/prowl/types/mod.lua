---@meta
-- The global that a mod's text sees. It exists only inside the sandbox.

---@diagnostic disable-next-line: lowercase-global
behaviour = require "prowl.behaviour" -- luacheck: ignore
