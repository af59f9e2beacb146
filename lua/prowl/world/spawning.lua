-- The method of a world that adds NPCs.
local arguments = require "prowl.world.arguments"
local behaviours = require "prowl.world.save_behaviours"
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local npcs = require "prowl.world.npc"
local plain = require "prowl.world.plain"
local random = require "prowl.world.random"
local senses = require "prowl.world.senses"
local settings = require "prowl.world.settings"
local squad = require "prowl.squad"

---@class prowl.World
local World = {}

local BATCH, BATCH_SECONDS = 250, 0.05

-- So that no update starts a whole army, those spawned together start in batches, or as soon as they sense something.
-- A behaviour that calls the game's functions is never held back.
local function take_turns_to_start(world, npc)
  local earlier = world.npcs[npc.slot - BATCH]
  if not (npc.task and earlier and earlier.task and not earlier.task.status) then return end
  if not behaviours.summary(npc.task.node).description then return end
  world.wakes[npc.slot] = math.max(world.now, world.wakes[earlier.slot]) + BATCH_SECONDS
end

---@class prowl.SpawnOptions: prowl.NpcSettings
---@field position prowl.Point
---@field id? prowl.Id
---@field memory? table
---@field behaviour? prowl.Behaviour|string
---@field driven? boolean the game places it, with `npc.agent:set_position`
---@field [string] any the agent's options

---@param options prowl.SpawnOptions
---@return prowl.Npc? npc
---@return string? reason "off_mesh"
function World:spawn(options)
  local name = "world:spawn"
  arguments.world(name, self)
  check.that(name, "options", options, type(options) == "table", "a table of options")
  local own, agents = settings.split_options(name, options)
  for key, value in next, self.defaults do
    if own[key] == nil and not (key == "behaviour" and agents.driven) then own[key] = value end
  end
  local behaviour, behaviour_name = npcs.behaviour(name, self, own.behaviour)
  local memory, problem = plain.copy(own.memory or {})
  if problem then check.fail(name, "'memory' must be plain data, but " .. problem) end

  local agent, reason = settings.call_crowd(name, self.crowd.add, self.crowd, agents)
  if not agent then return nil, reason end
  local npc = npcs.new(self, agent:id())
  npc.agent, npc.memory, npc.chance = agent, memory, random.new(random.integer(self.chance, 0, 1e15))
  self.perception:add(own.team or 1)
  self.owners[agent] = npc
  npcs.enrol(self, npc, 0)
  self.perception:tie(npc.slot, agent)
  own.sight = own.sight or false
  local ok, complaint = pcall(settings.change, npc, own)
  if not ok then
    npc:remove()
    check.fail(name, (tostring(complaint):gsub("^.-fog:[%w_]+: ", "")))
  end
  squad.change(npc, own)
  brain.assign(npc, behaviour, behaviour_name)
  take_turns_to_start(self, npc)
  senses.make_room(self)
  self.zone:clamp_step(agent, agent) -- the first step among doors copies the ground, which no update should have to
  return npc
end

return World
