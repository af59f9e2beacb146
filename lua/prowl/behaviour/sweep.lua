-- Covering the ground: seek and explore. A team notes when it last saw each of the world's places, and each sweeper
-- claims the place that it is heading for, so that the others go elsewhere.
local motion = require "prowl.behaviour.motion"
local options = require "prowl.behaviour.options"
local places = require "prowl.world.places"
local random = require "prowl.world.random"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

local sweep = {}
local here, there, rivals = {}, {}, {}
local shortlist, weights, hopes = {}, {}, {}

local LOOK_SECONDS = 0.2
local NEVER = -60 -- a place that was never seen counts as seen this long before the world began
local WHIM = 0.3 -- how much chance counts, so that no two sweeps are alike
local MOST_PATHS = 8 -- searched for one choice
local CELLS_AN_UPDATE = 500

local function note_what_is_seen(npc)
  local all, swept, range, across = places.of(npc), npc.side.swept, npc.range, npc.world.across
  space.set(here, npc.agent:position())
  for index = 1, #all do
    local place = all[index]
    local x, y = place[1] - here[1], place[across] - here[across]
    if x * x + y * y <= range * range and senses.can_see(npc, place) then swept[index] = npc.world.now end
  end
end

local function list_rivals(npc)
  local count = 0
  for _, other in ipairs(npc.world.npcs) do
    if other ~= npc and other.team == npc.team and other.claim > 0 then
      count = count + 1
      rivals[count] = npc.world.places[other.claim]
    end
  end
  return count
end

-- What a place is worth before the walk: less near where another is heading.
local function weight_of(npc, weight, place, rival_count)
  for rival = 1, rival_count do
    weight = weight * math.min(0.05 + space.distance(place, rivals[rival]) / (2 * npc.range), 1)
  end
  return weight * (1 - WHIM * random.share(npc.chance))
end

-- Lists the places that would be worth most if the way to them were straight, best first, and gives their number.
local function make_shortlist(npc, weigh)
  local all, across, rival_count, count, bar = places.of(npc), npc.world.across, list_rivals(npc), 0, 0
  space.set(here, npc.agent:position())
  for index = 1, #all do
    local place, weight = all[index], weigh(npc, index)
    local x, y = place[1] - here[1], place[across] - here[across]
    local walk = npc.range / 2 + math.sqrt(x * x + y * y)
    weight = weight > bar * walk and weight_of(npc, weight, place, rival_count) or 0
    if weight > bar * walk then
      count = math.min(count + 1, MOST_PATHS)
      local rank = count
      while rank > 1 and hopes[rank - 1] < weight / walk do
        shortlist[rank], weights[rank], hopes[rank], rank =
          shortlist[rank - 1], weights[rank - 1], hopes[rank - 1], rank - 1
      end
      shortlist[rank], weights[rank], hopes[rank] = index, weight, weight / walk
      bar = count == MOST_PATHS and hopes[count] or 0
    end
  end
  return count
end

-- Claims the place that is worth most for the walk. False if none is worth anything.
local function claim_place(npc, weigh)
  npc.claim = 0
  local count, best_worth = make_shortlist(npc, weigh), 0
  for rank = 1, count do
    if hopes[rank] <= best_worth then break end
    local length = motion.walk_length(npc, npc.world.places[shortlist[rank]])
    local worth = weights[rank] / (npc.range / 2 + length)
    if length == math.huge then npc.side.swept[shortlist[rank]] = npc.world.now end
    if worth > best_worth then
      npc.claim, best_worth = shortlist[rank], worth
    end
  end
  return count > 0
end

-- Heads for one place after another, and gives each up as soon as it is seen. False once none is left.
local function visit_places(task, npc, dt, weigh)
  local world, swept = npc.world, npc.side.swept
  task.look_in = task.look_in - dt
  if task.look_in <= 0 then
    task.look_in = LOOK_SECONDS
    note_what_is_seen(npc)
    if npc.claim == 0 or (swept[npc.claim] or NEVER) > task.claimed_at then
      task.claimed_at = world.now
      if not claim_place(npc, weigh) then return false end
    end
  end
  if npc.claim > 0 and motion.go(task, npc, world.places[npc.claim], 2 * npc.agent:radius()) ~= "running" then
    swept[npc.claim], npc.claim = world.now, 0
  end
  return true
end

local function give_up_claim(_, npc) npc.claim = 0 end

local Seek = { name = "seek", fields = { look_in = 0, claimed_at = 0 }, stop = give_up_claim }

local function staleness(npc, index)
  local age = npc.world.now - (npc.side.swept[index] or NEVER)
  return age * age
end

function Seek.start(task) task.look_in = 0 end

function Seek.update(task, npc, dt)
  visit_places(task, npc, dt, staleness)
  return "running", "sweeping"
end

---Sweeps the places that the team has not seen lately, for ever.
---@param given? { pace: number? }
---@return prowl.Behaviour
function sweep.seek(given) return tree.new(Seek, options.read("seek", given, "pace:pace")) end

local Explore = {
  name = "explore",
  fields = { look_in = 0, claimed_at = 0, scanned = -1, corners = {}, arrived = false, paused = 0 },
  stop = give_up_claim,
}

local function is_hidden(npc, point) return not npc.world.fog or npc.world.fog:state_at(point, npc.team) == "hidden" end
local function novelty(npc, index)
  return not npc.side.swept[index] and is_hidden(npc, npc.world.places[index]) and 1 or 0
end

-- The places miss a few corners of the fog. This lists each hidden cell, and where to stand to see it.
local function scan_fog(task, npc)
  local fog = npc.world.fog ---@cast fog -nil
  local width, height = fog:size()
  local last = math.min(task.scanned + CELLS_AN_UPDATE, width * height)
  for cell = task.scanned, last - 1 do
    local column, row = cell % width + 1, math.floor(cell / width) + 1
    if fog:cell(column, row, npc.team) == "hidden" and not fog:is_opaque(column, row) then
      local x, y, z = npc.world.zone:nearest(space.set(there, fog:to_world(column, row)), npc.range)
      if x and fog:line_of_sight(space.set(here, x, y, z), there) and motion.can_reach(npc, here) then
        task.corners[#task.corners + 1] = { cell = space.copy({}, there), stand = space.copy({}, here) }
      end
    end
  end
  task.scanned = last
  return last == width * height
end

-- Drops the corner in hand, which is the last, and any seen meanwhile, and puts the nearest in its place.
local function next_corner(task, npc)
  local corners, nearest, least = task.corners, nil, math.huge
  task.arrived, task.paused, corners[#corners] = false, 0, nil
  for i = #corners, 1, -1 do
    if not is_hidden(npc, corners[i].cell) then table.remove(corners, i) end
  end
  for i, corner in ipairs(corners) do
    local distance = motion.distance(npc, corner.stand)
    if distance < least then
      nearest, least = i, distance
    end
  end
  if nearest then
    corners[nearest], corners[#corners] = corners[#corners], corners[nearest]
  end
end

function Explore.start(task)
  task.look_in, task.scanned, task.corners, task.arrived = 0, -1, {}, false
end

function Explore.update(task, npc, dt)
  if task.scanned < 0 and visit_places(task, npc, dt, novelty) then return "running", "exploring" end
  task.scanned = math.max(task.scanned, 0)
  if npc.world.fog and not scan_fog(task, npc) then return "running", "looking for what is left" end
  local corner = task.corners[#task.corners]
  if not corner then return "success" end
  if task.arrived then
    task.paused = task.paused + dt
    npc.agent:face(corner.cell)
  else
    task.arrived = motion.go(task, npc, corner.stand) ~= "running"
  end
  if task.paused > 2 or not is_hidden(npc, corner.cell) then next_corner(task, npc) end
  return "running", "clearing corners"
end

---Uncovers all the fog that the NPC can get to see, and then succeeds.
---@param given? { pace: number? }
---@return prowl.Behaviour
function sweep.explore(given) return tree.new(Explore, options.read("explore", given, "pace:pace")) end

return sweep
