-- The worst update of a world with a fog on a large map, in which all the NPCs of two teams do one thing.
-- `world_stalls.lua LEVEL PART` picks a level, and trials by name.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"

local B = prowl.behaviour
local COUNT, RATE, SECONDS = 300, 30, 3
local level = levels[arg[1]] and levels[arg[1]](1000) or levels.corpus(arg[1] or "aurora") or levels.town(1000)
local load = measure.best_seconds(3, function() assert(prowl.zone.load(level.mesh)) end)
measure.report("%s loads in %.1f ms", level.name, 1e3 * load)

local function roam(npc)
  while true do
    npc:move_to(npc:random_point(40))
    npc:wait(0.5)
  end
end

local patrol = B.patrol { points = "beat" }
local TRIALS = {
  { "patrol", patrol },
  { "guard", B.priority { B.chase { suspicion = 1 }, B.notice(), B.search(), B.investigate(), B.guard() } },
  { "hide", B.priority { B.hide(), B.wander() } },
  { "ambush", B.ambush() },
  { "explore", B.explore() },
  { "seek", B.seek() },
  { "take cover", B.priority { B.take_cover(), B.wander() } },
  { "keep their distance", B.priority { B.keep_distance(), B.wander() } },
  { "flank in squads", B.priority { B.flank(), B.chase(), B.search(), patrol }, in_squads = true },
  { "run a script", B.script(roam) },
}

-- The zone's inset is 0.4, so a wider body needs a clearance.
local SETTINGS = {
  { name = "", radius = 0.4 },
  { name = ", among clutter", radius = 0.4, is_cluttered = true },
  { name = ", wide and among clutter", radius = 0.6, is_cluttered = true },
}

---Adds 30 patches of mud or road, 30 doors with six keys, and 10 each of teleporters and crates.
---@param zone prowl.Zone
---@return prowl.Obstacle[] crates
local function clutter(zone)
  local crates = {}
  for i = 1, 30 do
    local x, _, z = zone:random_point { seed = i }
    zone:add_area(i % 2 == 0 and "mud" or "road", { x = x - 8, z = z - 3, width = 16, height = 6 })
    x, _, z = zone:random_point { seed = 100 + i }
    zone:add_door({ x = x, z = z, width = 6, height = 0.3 }, { keys = "key " .. i % 6 })
  end
  for i = 1, 10 do
    local from, to = { zone:random_point { seed = 200 + i } }, { zone:random_point { seed = 300 + i } }
    assert(zone:add_link { from = from, to = to, cost = 2 })
    crates[i] = zone:add_obstacle(
      { x = 0, z = 0, width = 1, height = 1 },
      { position = { zone:random_point { seed = 400 + i } } }
    )
  end
  return crates
end

---Lowers each update's entry in `times` to the time that it took.
---@param trial table
---@param setting table
---@param times number[]
local function run(trial, setting, times)
  local is_cluttered = setting.is_cluttered
  for _ = 1, 3 do -- or an update might be charged with freeing the last run's world
    collectgarbage()
  end
  local zone = assert(prowl.zone.load(level.mesh, { inset = 0.4 }))
  local crates = is_cluttered and clutter(zone) or {}
  local defaults = { radius = setting.radius, speed = 3.5, sight = { radius = 12 } }
  local world = prowl.world.new { zone = zone, fog = prowl.fog.new { zone = zone }, defaults = defaults }
  world:on("script_error", function(_, message) error(message) end)
  for i = 1, COUNT do
    local q = level.queries[math.ceil(i * #level.queries / COUNT)]
    world:spawn {
      position = { q[1], 0, q[2] },
      team = 1 + i % 2,
      behaviour = trial[2],
      squad = trial.in_squads and ("%d of team %d"):format(math.floor(i / 8), 1 + i % 2) or nil,
      keys = is_cluttered and { "key " .. i % 6, "key " .. i % 5 } or nil,
      costs = is_cluttered and { mud = 3, road = 0.5 } or nil,
      memory = { beat = { { q[3], 0, q[4] }, { q[1], 0, q[2] } } },
    }
  end
  for update = 1, SECONDS * RATE do
    local seconds = measure.best_seconds(1, function()
      for _, crate in ipairs(crates) do
        local x, y, z = crate:position()
        crate:move_to(x + 0.03, y, z)
      end
      if update % RATE == 0 then world:noise(level.queries[update][1], 0, level.queries[update][2], 30) end
      world:update(1 / RATE)
    end)
    times[update] = math.min(times[update] or math.huge, seconds)
  end
end

-- Both runs do the same work, so each update's lesser time leaves out what other processes caused.
for _, setting in ipairs(SETTINGS) do
  for _, trial in ipairs(TRIALS) do
    local name = ("%d who %s%s"):format(COUNT, trial[1], setting.name)
    if name:find(arg[2] or "") then
      local times, worst, total = {}, 0, 0
      run(trial, setting, times)
      run(trial, setting, times)
      for update, seconds in ipairs(times) do
        worst, total = math.max(worst, update > 1 and seconds or 0), total + seconds
      end
      local line = "%s: first update %.1f ms, worst later one %.1f (%.1f at most), mean %.2f"
      local holds = math.max(times[1], worst) <= load / 5
      measure.expect(holds, line, name, 1e3 * times[1], 1e3 * worst, 1e3 * load / 5, 1e3 * total / #times)
    end
  end
end

measure.finish()
