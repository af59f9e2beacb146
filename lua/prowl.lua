-- Prowl: navigation meshes, paths, crowds, fog of war and behaviours.
local core = require "prowl.core"

local prowl = { version = core.version, math = core.math }

-- Each part loads when it is first used.
return setmetatable(prowl, {
  __index = function(_, name)
    local part = require("prowl." .. name)
    prowl[name] = part
    return part
  end,
})
