-- How a part that is built on worlds, such as squads, takes its turn. It registers as its module loads.
local systems = {}

---Each hook is optional, and is called for every world.
---@class prowl.System
---@field name string systems run in order of name
---@field update? fun(world: prowl.World, dt: number) after the senses, and before the behaviours
---@field remove? fun(world: prowl.World, npc: prowl.Npc) as an NPC is removed, once its behaviour has been halted

---@type prowl.System[]
local list = {}

---@param system prowl.System
function systems.register(system)
  list[#list + 1] = system
  table.sort(list, function(a, b) return a.name < b.name end)
end

---@param hook "update"|"remove"
---@param world prowl.World
---@param argument any
function systems.run(hook, world, argument)
  for i = 1, #list do
    if list[i][hook] then list[i][hook](world, argument) end
  end
end

return systems
