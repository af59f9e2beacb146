-- Fog of war: what each team sees and has seen.
local core = require "prowl.core"

local fog = {}

---@type fun(options: prowl.FogOptions): prowl.Fog
fog.new = core.fog.new

---@type fun(bytes: string, options?: prowl.FogTies): prowl.Fog?, string?
fog.decode = core.fog.decode

return fog
