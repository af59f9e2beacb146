-- A round of hide-and-seek: counting, hiding, seeking, tagging and a result.
-- Its state is plain data in the world's memory, so a saved world carries the round with it.
local B = require "prowl.behaviour"
local check = require "prowl.check"
local motion = require "prowl.behaviour.motion"
local npcs = require "prowl.world.npc"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local worlds = require "prowl.world"

local hide_and_seek = {}
local there, near = {}, setmetatable({}, { __mode = "v" }) -- weak, so that no crowd is kept alive

local SPHERE_IN_REACHES = 2.25 -- holds all that is in reach, which goes twice as far up and down

---@class prowl.Round
---@field package world prowl.World
---@field package count number
---@field package duration number
---@field package reach? number
---@field package seekers table<prowl.Npc, true> as of the last update
local Round = {}
local META = { __index = Round }

local HIDER, SEEKER = "hide_and_seek.hider", "hide_and_seek.seeker"
local ROUND_OPTIONS = check.schema(
  "count:seconds duration:seconds reach:range hider:behaviour seeker:behaviour",
  { behaviour = check.type("a behaviour", tree.node) }
)
local START_OPTIONS = check.schema "seekers:any hiders:any players:any"

---@class prowl.RoundOptions
---@field count? number seconds for which the seekers stand blind
---@field duration? number seconds of seeking
---@field reach? number how near a seeker must come
---@field hider? prowl.Behaviour
---@field seeker? prowl.Behaviour

---A world has one round at a time. To carry on with a saved one, call this before world:restore.
---@param world prowl.World
---@param options? prowl.RoundOptions
---@return prowl.Round
function hide_and_seek.new(world, options)
  local name = "prowl.hide_and_seek.new"
  check.that(name, "world", world, worlds.is_world(world), "a world")
  options = check.read(name, options, ROUND_OPTIONS)
  world:define(HIDER, options.hider or B.hide { always = true })
  world:define(SEEKER, options.seeker or B.priority { B.chase(), B.search { duration = 3 }, B.investigate(), B.seek() })
  local round = { world = world, count = options.count or 10, duration = options.duration or 60, reach = options.reach }
  round.seekers = {}
  return setmetatable(round, META)
end

local function ids(world, argument, list, may_be_empty)
  check.that("round:start", argument, list, type(list) == "table" and (may_be_empty or list[1]), "a list of NPCs", 1)
  local result = {}
  for i, npc in ipairs(list) do
    local belongs = npcs.is_npc(npc) and world:get(npc:id()) == npc
    check.that("round:start", argument, npc, belongs, "a list of this world's NPCs", 1)
    result[i] = npc:id()
  end
  return result
end

-- Sets options and a behaviour for those of a list that are still in the world. A player keeps its own controls.
local function direct(world, list, settings, behaviour)
  for _, id in ipairs(list) do
    local npc = world:get(id)
    if npc then npc:set(settings) end
    if npc and not (world.memory.hide_and_seek.players[id] or npc.agent:settings().driven) then
      npc:set_behaviour(behaviour)
    end
  end
end

---Starts the count. `players` lists those among the others that the game moves itself.
---@param options { seekers: prowl.Npc[], hiders: prowl.Npc[], players: prowl.Npc[]? }
function Round:start(options)
  local world = self.world
  options = check.read("round:start", options, START_OPTIONS)
  local state = { phase = "counting", seek_at = world:time() + self.count, players = {}, tagged = {} }
  state.seekers, state.hiders = ids(world, "seekers", options.seekers), ids(world, "hiders", options.hiders)
  for _, id in ipairs(ids(world, "players", options.players or {}, true)) do
    state.players[id] = true
  end
  for _, hider in ipairs(options.hiders) do
    for _, seeker in ipairs(options.seekers) do
      if not world:is_hostile(hider.team, seeker.team) then
        check.fail("round:start", "hiders and seekers must be on hostile teams")
      end
    end
  end
  world.memory.hide_and_seek = state
  direct(world, state.seekers, { blind = true, ignored = false }, nil)
  direct(world, state.hiders, { blind = false, ignored = true }, HIDER)
  local alerted = {}
  for _, hider in ipairs(options.hiders) do
    world:clear_contacts(hider)
    for _, seeker in ipairs(alerted[hider.team] and {} or options.seekers) do
      world:alert(hider.team, seeker)
    end
    alerted[hider.team] = true
  end
end

-- The nearest seeker who touches a hider. `seekers` is a set of NPCs, of which none has a radius over `widest`.
local function tagger(round, seekers, widest, hider)
  local world, radius = round.world, hider.agent:radius()
  local range = math.min(SPHERE_IN_REACHES * (round.reach or (1.25 * (radius + widest))), 1e15)
  for _, agent in ipairs(world.crowd:near(hider.agent, range, near)) do
    local seeker = world.owners[agent]
    if seekers[seeker] then
      local reach = round.reach or (1.25 * (radius + agent:radius()))
      local is_near = motion.gap(seeker, space.set(there, hider.agent:position())) <= reach
      if is_near and motion.can_touch(seeker, hider) then return seeker end
    end
  end
end

-- Gives how many are still free.
local function tag_hiders(round, state, seconds)
  local world, seekers, free, widest = round.world, round.seekers, 0, 0
  for seeker in pairs(seekers) do
    seekers[seeker] = nil
  end
  for _, id in ipairs(state.seekers) do
    local seeker = world:get(id)
    if seeker then
      seekers[seeker], widest = true, math.max(widest, seeker.agent:radius())
    end
  end
  for _, id in ipairs(state.hiders) do
    local hider = not state.tagged[id] and world:get(id)
    local seeker = hider and tagger(round, seekers, widest, hider)
    if hider and seeker then
      state.tagged[id] = seconds
      direct(world, { id }, { blind = true, ignored = true }, nil)
      world:clear_contacts(hider)
      world:post("tagged", hider, seeker)
    elseif hider then
      free = free + 1
    end
  end
  return free
end

---Call it after each world:update.
---@return "ready"|"counting"|"seeking"|"over" phase
function Round:update()
  local world = self.world
  local state = world.memory.hide_and_seek
  local seconds = state and world:time() - state.seek_at
  if self:phase() == "counting" and seconds >= -tree.INSTANT then
    state.phase = "seeking"
    direct(world, state.seekers, { blind = false }, SEEKER)
    for _, id in ipairs(state.hiders) do
      if world:get(id) then world:get(id):set { ignored = false } end
    end
  elseif self:phase() == "seeking" then
    local free = tag_hiders(self, state, seconds)
    if free == 0 or seconds >= self.duration - tree.INSTANT then
      state.phase, state.winner, state.seconds = "over", free == 0 and "seekers" or "hiders", seconds
      direct(world, state.seekers, {}, nil)
      direct(world, state.hiders, { blind = false, ignored = false }, nil)
    end
  end
  world:flush()
  return self:phase()
end

---@return "ready"|"counting"|"seeking"|"over"
function Round:phase()
  local state = self.world.memory.hide_and_seek
  return state and state.phase or "ready"
end

---The seconds left of the count, or of the seeking.
---@return number
function Round:time_left()
  local phase, state = self:phase(), self.world.memory.hide_and_seek
  if phase ~= "counting" and phase ~= "seeking" then return 0 end
  return math.max(state.seek_at + (phase == "seeking" and self.duration or 0) - self.world:time(), 0)
end

---Once the round is over: who won, how long the seeking took, and by id how long each tagged hider lasted.
---@return { winner: "hiders"|"seekers", seconds: number, tagged: table<prowl.Id, number> }?
function Round:result()
  local state = self.world.memory.hide_and_seek
  return self:phase() == "over" and { winner = state.winner, seconds = state.seconds, tagged = state.tagged } or nil
end

return hide_and_seek
