-- What NPCs need to work together and to use the world. This gathers the methods that its parts give worlds and NPCs.
local history = require "prowl.squad.history"
local members = require "prowl.squad.members"
local objects = require "prowl.squad.objects"
require "prowl.squad.save"

local squad = { World = {}, Npc = {}, change = members.change }

local PARTS = {
  history,
  members,
  objects,
  (require "prowl.squad.claims"),
  (require "prowl.squad.clock"),
  (require "prowl.squad.influence"),
  (require "prowl.squad.news"),
  (require "prowl.squad.positions"),
  (require "prowl.squad.search_map"),
}

for _, part in ipairs(PARTS) do
  for _, class in ipairs { "World", "Npc" } do
    for name, method in next, part[class] or {} do
      squad[class][name] = method
    end
  end
end

---@param world prowl.World
function squad.begin_world(world)
  world.squads, world.squad_list, world.influences = {}, {}, {}
  objects.begin(world)
end

---@param npc table
function squad.begin_npc(npc)
  npc.member, npc.shared, npc.silenced, npc.signals, npc.serial = false, false, false, false, 0
end

return squad
