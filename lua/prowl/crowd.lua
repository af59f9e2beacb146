-- Crowds of agents that walk a zone and keep out of each other's way.
local core = require "prowl.core"

return { new = core.crowd.new, decode = core.crowd.decode }
