-- The scenes of the replay, in order. Each takes `add`, which hashes, a seeded generator and a number of threads.
-- With several threads, whatever can go to the background does.
local digest_of_save = require("spec.support.saved_scene").digest
local level_scenes = require "spec.replay.level_scenes"
local prowl = require "prowl"

local B = prowl.behaviour
local SIDE = 60

-- Slanted houses, round towers, a thin wall with a gate, a pond and a road.
local function new_town(random)
  local obstacles = {}
  for i = 1, 36 do
    local x, y = random.number(3, SIDE - 3), random.number(3, SIDE - 3)
    local along, across = prowl.math.direction(random.number(0, 7))
    local a, b = 2.5 * along, 2.5 * across
    obstacles[i] = i % 6 == 0 and { x = x, y = y, radius = 1.5 }
      or { x, y, x + a, y + b, x + a - b, y + b + a, x - b, y + a }
  end
  return assert(prowl.zone.from_shapes {
    walkable = { { x = 0, y = 0, width = SIDE, height = SIDE } },
    obstacles = obstacles,
    walls = { { 30, 0, 31, 27 }, { 31, 32, 29, 52 } },
    areas = { water = { { x = 15, y = 40, radius = 7 } }, road = { { 0, 28, 60, 29, 60, 31, 0, 30 } } },
    radius = 0.2,
  })
end

local function anywhere(zone, random) return { zone:random_point { seed = random.integer(1, 1e6) } } end

local function find_paths(zone, add, random, count, options)
  local trips = {}
  for i = 1, count do
    trips[i] = { from = anywhere(zone, random), to = anywhere(zone, random) }
  end
  add(zone:find_paths(trips, options))
end

local function ask(zone, add, random)
  local from, to = add(anywhere(zone, random), anywhere(zone, random))
  add(zone:raycast(from, to))
  add(zone:wall_distance(from))
  add(zone:clamp_step(from, to))
  add(zone:clamp_step(from, to, nil, 0.4))
  add(zone:can_walk(from, to), zone:group(from))
  add(zone:start_search(from, to):result())
  add(zone:find_cover(from, { to }, { range = 12 }))
end

local function paths(add, random, threads)
  for _, zone in ipairs { new_town(random), assert(prowl.zone.load "data/keep.obj") } do
    add(zone:triangles(), zone:info().area)
    find_paths(zone, add, random, 40, { threads = threads })
    find_paths(zone, add, random, 20, { threads = threads, method = "funnel" })
    find_paths(zone, add, random, 20, { threads = threads, clearance = 0.5, partial = true })
    find_paths(zone, add, random, 6, { threads = threads, costs = { road = 0.5, water = 4 } })
    zone:prepare({ background = threads > 1 }):sync()
    assert(zone:is_prepared())
    find_paths(zone, add, random, 60, { threads = threads })
    local field = assert(zone:field { anywhere(zone, random), anywhere(zone, random) })
    for _ = 1, 10 do
      ask(zone, add, random)
      add(field:distance(anywhere(zone, random)), field:direction(anywhere(zone, random)))
    end
    local loaded = assert(prowl.zone.decode(add(zone:encode { index = true })))
    find_paths(loaded, add, random, 10, { threads = threads })
  end
end

local function changes(add, random, threads)
  local zone, crates = new_town(random):prepare(), {}
  for round = 1, 12 do
    crates[round] =
      zone:add_obstacle { x = random.number(0, SIDE), y = random.number(0, SIDE), width = 4, height = 1.5 }
    random.pick(crates):move_to(anywhere(zone, random), random.number(0, 7))
    random.pick(crates):set_enabled(random.chance(0.7))
    if round % 4 == 0 then
      zone:add_area("mud", { x = random.number(0, SIDE), y = random.number(0, SIDE), radius = 5 })
      assert(zone:add_link { from = anywhere(zone, random), to = anywhere(zone, random), cost = 2, kind = "tunnel" })
    end
    find_paths(zone, add, random, 6, { threads = threads })
    -- The zone has not heard of the last three names, which each Lua would list in an order of its own.
    local costs = { mud = false, lava = 9, ice = 2, sand = 3 }
    find_paths(zone, add, random, 4, { threads = threads, clearance = 0.4, costs = costs })
  end
  add(zone:triangles(), zone:encode())
  for _, crate in ipairs(crates) do
    crate:remove()
  end
  add(zone:walls())
end

local function grids(add, random)
  local grid = prowl.grid.new(90, 70, { cell_size = 0.7 })
  local function cell() return random.integer(1, 90), random.integer(1, 70) end
  for round = 1, 16 do
    for _ = 1, 90 do
      local column, row = cell()
      grid:set_blocked(column, row, true)
      column, row = cell()
      if round > 10 then grid:set_cost(column, row, random.number(0.5, 4)) end
    end
    local from, to = { grid:to_world(cell()) }, { grid:to_world(cell()) }
    local diagonal = random.pick { "no_corners", "never", "one_corner", "always" }
    add(grid:find_path(from, to, { diagonal = diagonal, partial = true }))
    add(grid:find_path(from, to, { method = "astar", smooth = true, size = round % 2 + 1, partial = true }))
    local field = grid:field(to, { smooth = true })
    if field then add(field:distance(from), field:direction(from), field:direction_away(from)) end
  end
  add(prowl.zone.from_grid(grid, { radius = 0.1 }):triangles())
end

local function crowds(add, random, threads)
  local zone = new_town(random)
  assert(zone:add_link { from = anywhere(zone, random), to = anywhere(zone, random), cost = 1, both_ways = true })
  local crowd = prowl.crowd.new(zone, { threads = threads, seed = 5 })
  local squad = {}
  for i = 1, 300 do
    local radius, speed = random.pick { 0.2, 0.3, 0.5 }, random.number(3, 6)
    local agent = crowd:add { id = i, position = anywhere(zone, random), radius = radius, speed = speed }
    if agent and i % 10 == 0 then
      agent:wander()
    elseif agent and i % 10 == 1 then
      squad[#squad + 1] = agent
    elseif agent and i % 10 == 2 then
      agent:follow(squad[1])
    elseif agent then
      agent:move_to(i % 2 == 0 and { 31, 29.5 } or anywhere(zone, random))
    end
  end
  crowd:move_group(squad, anywhere(zone, random), { formation = "circle" })
  for frame = 1, 150 do
    crowd:update(1 / 30)
    for kind, agent in crowd:events() do
      add(kind, agent)
    end
    if frame == 50 then zone:add_obstacle { x = 20, y = 20, width = 12, height = 1 } end
    if frame == 75 then crowd = assert(prowl.crowd.decode(add(crowd:encode()), { zone = zone, threads = threads })) end
    if frame % 30 == 0 then add(crowd:positions()) end
  end
end

local function play_fog(add, random, options)
  local zone = new_town(random)
  options.zone, options.cell_size = zone, 0.6
  local fog = prowl.fog.new(options)
  local members = {}
  for i = 1, 24 do
    members[#members + 1] = fog:add_stalker { position = anywhere(zone, random), team = 3, radius = 0.5, linger = 0.1 }
    members[#members + 1] = fog:add_explorer {
      position = anywhere(zone, random),
      team = i % 2 + 1,
      radius = random.number(3, 24),
      angle = i % 4 == 0 and 2 or nil,
      heading = random.number(0, 7),
      mode = ({ "circular", "basic", "accurate" })[i % 3 + 1],
    }
  end
  for frame = 1, 24 do
    for _ = 1, 12 do
      random.pick(members):set_position(anywhere(zone, random))
    end
    if frame == 6 then zone:add_obstacle { x = 40, y = 10, width = 1, height = 20 } end
    if frame == 9 then fog:share(2, 1, true) end
    if frame == 12 then assert(fog:restore(add(fog:encode()))) end
    if frame > 16 then fog:set_height(random.integer(1, 90), random.integer(1, 90), 3) end
    fog:update(1 / 30)
    fog:sync()
    for kind, stalker, team in fog:events() do
      add(kind, stalker, team)
    end
    add(fog:explored_fraction(), fog:sightings())
    if frame % 8 == 0 then add(fog:pixels(), fog:pixels { blur = frame / 8, team = 2 }) end
  end
  add(fog:pixels { layout = "overlay", blur = 1 }, fog:pixels { layout = "mask" })
end

-- A fade starts when the worker's result arrives, so it depends on timing where there is one.
local function fogs(add, random, threads)
  play_fog(add, random, { threads = threads, fade = 0.3 })
  play_fog(add, random, { threads = threads, async = threads > 1 })
end

local function new_keep(threads)
  local zone = assert(prowl.zone.load "data/keep.obj")
  return prowl.world.new {
    zone = zone,
    fog = prowl.fog.new { zone = zone, cell_size = 0.5, threads = threads },
    seed = 7,
    threads = threads,
    defaults = { radius = 0.3, speed = 4, sight = { radius = 9, angle = 2.5 } },
    behaviours = {
      guard = B.priority { B.chase(), B.search(), B.investigate(), B.patrol { points = "beat", order = "random" } },
      thief = B.priority { B.hide(), B.wander() },
      scout = B.priority { B.flee(), B.explore() },
      seeker = B.priority { B.chase(), B.seek() },
    },
  }
end

local function behaviours(add, random, threads)
  local world = new_keep(threads)
  for i = 1, 16 do
    local zone, role = world.zone, i % 4 + 1
    local beat = { anywhere(zone, random), anywhere(zone, random), anywhere(zone, random) }
    local name = ({ "guard", "thief", "seeker", "scout" })[role]
    world:spawn { position = beat[1], team = role % 2 + 1, behaviour = name, memory = { beat = beat } }
  end
  local heard = {}
  local function listen()
    for _, event in ipairs { "spotted", "lost", "heard", "caught", "arrived", "revealed", "script_error" } do
      world:on(event, function(npc, detail) heard[add(event, npc, detail, world:time())] = true end)
    end
  end
  listen()
  for frame = 1, 400 do
    world:update(1 / 20)
    if frame % 90 == 0 then world:noise(anywhere(world.zone, random), 15) end
    if frame == 120 then world.zone:add_obstacle({ x = 20, z = 10, width = 2, height = 1 }, { id = "cart" }) end
    if frame == 200 then
      local bytes = world:encode()
      add(digest_of_save(bytes))
      world = assert(new_keep(threads):restore(bytes))
      listen()
    end
  end
  assert(heard.spotted and heard.heard and heard.arrived and not heard.script_error, "the scene has gone dull")
  add(digest_of_save(world:encode()))
end

return {
  { "paths", paths },
  { "changes", changes },
  { "grid", grids },
  { "crowd", crowds },
  { "fog", fogs },
  { "behaviours", behaviours },
  { "senses", level_scenes.senses },
  { "ground", level_scenes.ground },
  { "manor", level_scenes.manor },
}
