-- Covering the ground: seek and explore. A team notes when it last saw each of the world's landmarks, and each sweeper
-- claims the one that it is heading for, so that the others go elsewhere.
local motion = require "prowl.behaviour.motion"
local reader = require "prowl.behaviour.options"
local random = require "prowl.world.random"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local work = require "prowl.world.work"

local sweep = {}
local here, there, shortlist = {}, {}, {}

local LOOK_SECONDS = 0.2
local LANDMARKS_ACROSS_SIGHT = 6
local SWEEP_WORK, SHORTLIST_WORK, REACH_WORK = 30, 400, 4
local LANDMARK_WORK = 6 -- of placing one
local CELLS_AN_UPDATE, CELL_WORK, HIDDEN_CELL_WORK = 500, 1, 8
local MOST_CORNERS = 64 -- that an explorer lists at a time

local function is_hidden(npc, point) return not npc.world.fog or npc.world.fog:state_at(point, npc.team) == "hidden" end

-- Gives the landmark's point, which the next call overwrites, and when the team last swept it.
local function landmark(npc, number, marks)
  local swept_at, x, y, z = npc.world.perception:landmark(npc.team, number, marks)
  return space.set(there, x, y, z), swept_at
end

-- Claims the landmark that is worth most for the walk, of a few likely ones. False if none is worth anything.
local function claim_landmark(npc, unseen_only)
  local world, best, best_worth = npc.world, 0, 0
  local seed = random.integer(npc.chance, 0, 1e9)
  local count, tried = world.perception:shortlist(npc.slot, npc.range, unseen_only, seed, shortlist, world.inset)
  work.spend(world, SHORTLIST_WORK + REACH_WORK * tried)
  for at = 1, count, 3 do
    local number, weight = shortlist[at], shortlist[at + 1]
    if shortlist[at + 2] <= best_worth or best > 0 and world.work <= 0 then break end
    local point = landmark(npc, number)
    local length = (not unseen_only or is_hidden(npc, point)) and motion.walk_length(npc, point) or math.huge
    local worth = weight / (npc.range / 2 + length)
    if length == math.huge then landmark(npc, number, true) end
    if worth > best_worth then
      best, best_worth = number, worth
    end
  end
  world.perception:claim(npc.slot, best)
  return count > 0
end

-- Heads for one landmark after another, and gives each up as soon as it is seen. Gives false once none is left, and
-- otherwise how long it may rest. When many must choose at once, some wait for a later update.
local function visit_landmarks(task, npc, dt, unseen_only)
  local world = npc.world
  local perception = world.perception
  task.look_in = task.look_in - dt
  if task.look_in <= tree.INSTANT then
    task.look_in = LOOK_SECONDS * (0.8 + 0.4 * random.share(npc.chance))
    local added = perception:sweep(npc.slot, npc.range / LANDMARKS_ACROSS_SIGHT)
    work.spend(world, SWEEP_WORK + added * LANDMARK_WORK)
  end
  local claim = perception:claim(npc.slot)
  local needs_another = claim == 0 or select(2, landmark(npc, claim)) > task.claimed_at
  if needs_another and work.is_granted(npc) then
    task.claimed_at = world.now
    if not claim_landmark(npc, unseen_only) then return false end
    claim = perception:claim(npc.slot)
    needs_another = claim == 0
  end
  if claim > 0 and motion.go(task, npc, (landmark(npc, claim)), 2 * npc.agent:radius()) ~= "running" then
    landmark(npc, claim, true)
    perception:claim(npc.slot, 0)
    needs_another = true
  end
  return true, not needs_another and task.look_in or nil
end

local function give_up_claim(_, npc) npc.world.perception:claim(npc.slot, 0) end

local Seek = tree.kind { name = "seek", fields = { look_in = 0, claimed_at = 0 }, stop = give_up_claim }

function Seek.start(task) task.look_in = 0 end

function Seek.update(task, npc, dt)
  local has_more, rests = visit_landmarks(task, npc, dt, false)
  return "running", "sweeping", has_more and rests or not has_more and motion.REST or nil
end

---Sweeps the places that the team has not seen lately, for ever.
---@param options? { pace: number? }
---@return prowl.Behaviour
function sweep.seek(options) return tree.new(Seek, reader.read("seek", options, "pace:pace")) end

-- After the landmarks it goes once through the fog's cells, from `first_cell` round to there, for the corners that they
-- missed. `scanned` counts those cells, and is -1 until then.
local Explore = tree.kind {
  name = "explore",
  fields = {
    look_in = 0,
    claimed_at = 0,
    first_cell = 0,
    scanned = -1,
    corners = {},
    is_clearing = false,
    arrived = false,
    paused = 0,
  },
  stop = give_up_claim,
}

-- Lists a hidden cell as a corner, with where to stand to see it, if there is such a place.
local function list_corner(task, npc, column, row, floor)
  local world, fog = npc.world, npc.world.fog ---@cast fog -nil
  -- In 3D, a cell that is far from the ground may be thin air, which is never uncovered.
  local reach = world.dimensions == 3 and world.inset + fog:cell_size() or npc.range
  local x, y, z = world.zone:nearest(space.set(there, fog:to_world(column, row, floor)), reach)
  local is_on_floor = x and (fog:floors() == 1 or fog:floor_at(x, y, z) == floor)
  if is_on_floor and motion.can_reach(npc, space.set(here, x, y, z)) and fog:line_of_sight(here, there) then
    task.corners[#task.corners + 1] = { cell = space.copy({}, there), stand = space.copy({}, here) }
  end
end

-- Scans as many cells as the update can afford, and gives whether there are more.
local function scan_fog(task, npc)
  local world, fog = npc.world, npc.world.fog
  if not fog then return false end
  local width, height = fog:size()
  local total = width * height * fog:floors()
  local last = math.min(task.scanned + CELLS_AN_UPDATE, total)
  while task.scanned < last and #task.corners < MOST_CORNERS and work.is_granted(npc) do
    local cell = (task.first_cell + task.scanned) % total
    local column, row = cell % width + 1, math.floor(cell / width) % height + 1
    local floor = math.floor(cell / (width * height)) + 1
    local is_unseen = fog:cell(column, row, npc.team, floor) == "hidden" and not fog:is_opaque(column, row, floor)
    if is_unseen then list_corner(task, npc, column, row, floor) end
    task.scanned = task.scanned + 1
    work.spend(world, is_unseen and HIDDEN_CELL_WORK or CELL_WORK)
  end
  return task.scanned < total
end

-- Drops the corners that have been seen, and puts the nearest last, which is the one in hand.
local function choose_corner(task, npc)
  local corners, nearest, least = task.corners, nil, math.huge
  for i = #corners, 1, -1 do
    if not is_hidden(npc, corners[i].cell) then
      corners[i] = corners[#corners]
      corners[#corners] = nil
    end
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
  task.is_clearing, task.arrived, task.paused = nearest ~= nil, false, 0
end

function Explore.start(task)
  task.look_in, task.scanned, task.corners, task.is_clearing = 0, -1, {}, false
end

function Explore.update(task, npc, dt)
  if task.scanned < 0 then
    local has_more, rests = visit_landmarks(task, npc, dt, true)
    if has_more then return "running", "exploring", rests end
    local fog = npc.world.fog
    local row = fog and select(2, fog:to_cell(npc.agent))
    task.scanned, task.first_cell = 0, fog and type(row) == "number" and (row - 1) * fog:size() or 0
  end
  if not task.is_clearing then
    local has_more = scan_fog(task, npc)
    if not has_more or #task.corners >= MOST_CORNERS then choose_corner(task, npc) end
    if not task.is_clearing and has_more then return "running", "looking for what is left" end
    if not task.is_clearing then return "success" end
  end
  local corner = task.corners[#task.corners]
  if task.arrived then
    task.paused = task.paused + dt
    npc.agent:face(corner.cell)
  else
    task.arrived = motion.go(task, npc, corner.stand) ~= "running"
  end
  if task.paused > 2 or not is_hidden(npc, corner.cell) then
    task.corners[#task.corners] = nil
    choose_corner(task, npc)
  end
  return "running", "clearing corners"
end

---Uncovers all the fog that the NPC can get to see, and then succeeds.
---@param options? { pace: number? }
---@return prowl.Behaviour
function sweep.explore(options) return tree.new(Explore, reader.read("explore", options, "pace:pace")) end

return sweep
