-- The arguments of every function that takes any, after `self`. One that is missing here is called with none.
local V = require "spec.monkey.values"

local boolean, integer, list, maybe, number = V.boolean, V.integer, V.list, V.maybe, V.number
local object, one_of, options, record = V.object, V.one_of, V.options, V.record
local angle, cell, length, point, at, team = V.angle, V.cell, V.length, V.point, V.loose_point, V.team

local function merge(...)
  local merged = {}
  for _, part in ipairs { ... } do
    for key, value in pairs(part) do
      merged[key] = value
    end
  end
  return merged
end

local path, behaviour, npc = object "Path", object "Behaviour", object "NPC"
local budget, goals = one_of(1, 5, 100, math.huge), one_of(point, list(point, 1, 4))
local BODY = { clearance = V.clearance, costs = V.costs }
local SEARCH = merge(BODY, { method = one_of("shortest", "funnel"), snap = length, partial = boolean, into = path })
local STEPS =
  { diagonal = one_of("no_corners", "never", "one_corner", "always"), size = integer(1, 2), smooth = boolean }
local grid_search = options(merge(STEPS, { method = one_of("auto", "astar", "jump"), partial = boolean, into = path }))
local loading = options { dimensions = 2, scale = one_of(1, 0.5), weld = 0.01, inset = 0.2, step = 0.3 }
local saving = options { index = boolean, precision = integer(0, 4), format = one_of("json", "obj") }
local legend = record({ cell_size = 2 }, { origin = { 1, 1 }, see_through = ",", costs = { [","] = 3 }, plane = "xz" })
local editor_zone = options { scale = 0.1, radius = 0.2, flip_y = boolean }
local editor_grid = options { cell_size = 2, flip_y = boolean }
local AGENT = merge(BODY, {
  acceleration = one_of(length, math.huge),
  turn_rate = length,
  priority = integer(-2, 2),
  avoid = boolean,
  pushable = boolean,
  links = one_of("auto", "manual"),
})
local SIZE = { radius = number(0.2, 0.8), speed = number(1, 12) }
local mode = one_of("circular", "basic", "accurate")
local FOG = { mode = mode, async = boolean, threads = V.threads, fade = number(0, 1), color = { 0, 0, 0.5 } }
local SIGHT = { radius = one_of(length, 40, math.huge), angle = number(0, 7), height = length, mode = mode }
local EXPLORER, STALKER = merge(SIGHT, { team = team, heading = angle }), { team = team, radius = length, linger = 1 }
local pixels = options { team = team, blur = integer(0, 8), layout = one_of("light", "mask", "overlay") }
local event = one_of("arrived", "spotted", "lost", "revealed", "heard", "caught", "script_error", "said")
local style = options { fill = "red", width = 2, opacity = 0.5, dashed = boolean }
local behaviours, pace, empty = list(behaviour, 1, 3), number(0.5, 1), maybe(options {})

local function watcher(required, optional)
  optional = merge(optional, { id = V.id })
  return one_of(
    record(merge(required, { position = point }), optional),
    record(merge(required, { agent = object "Agent" }), optional)
  )
end

local function scratch_file(monkey) return monkey.scratch_file end
local mesh_file = one_of("data/keep.obj", "spec/fixtures/formats/ell.glb", "spec/fixtures/formats/tiles-32.bin")
local function grid_text(monkey) return table.concat(V.rows(monkey), "\n") end
local function stage_zone(monkey) return monkey:find "Zone" end
local function handler(monkey) return monkey.handler end

-- An NPC's blocking calls work only here.
local function script(monkey)
  return function(self)
    for _ = 1, 3 do
      monkey:act_in_script(self)
    end
  end
end

local MOD = [[
  return behaviour.loop(behaviour.script(function(npc)
    npc:emit("said", { npc:position() })
    npc:move_to(npc:random_point(4))
    while npc:random(8) == 1 do npc.memory[#npc.memory + 1] = ("x"):rep(100) end
    npc:wait(0.1)
  end))
]]

return {
  ["prowl.math.direction"] = { angle },
  ["prowl.math.heading"] = { angle, angle },

  ["prowl.zone.new"] = { V.mesh },
  ["prowl.zone.load"] = { mesh_file, loading },
  ["prowl.zone.decode"] = { V.save "Zone", maybe(loading) },
  ["prowl.zone.bake"] = {
    V.mesh,
    record({ cell_size = 0.5, tile_size = 32 }, { threads = V.threads, progress = V.callback(true, true, false) }),
  },
  ["prowl.zone.from_shapes"] = {
    record({ walkable = { { x = 0, y = 0, width = 32, height = 32 } }, obstacles = list(V.shape, 0, 5) }, {
      walls = { { 16, 0, 16, 14 }, { 16, 18, 16, 32, 20, 28 } },
      areas = options { water = list(V.shape, 1, 2), road = list(V.shape, 1, 2) },
      radius = number(0, 0.5),
      plane = "xz",
    }),
  },
  ["prowl.zone.from_grid"] = { object "Grid", options { radius = number(0, 0.5) } },
  ["prowl.zone.from_tiled"] = { "data/cellar.tmj", editor_zone },
  ["prowl.zone.from_ldtk"] = { "data/cellar.ldtk", editor_zone },
  ["prowl.tiled.zone"] = { "data/cellar.tmj", editor_zone },
  ["prowl.tiled.grid"] = { "data/cellar.tmj", editor_grid },
  ["prowl.tiled.objects"] = { "data/cellar.tmj", maybe "Things" },
  ["prowl.ldtk.zone"] = { "data/cellar.ldtk", editor_zone },
  ["prowl.ldtk.grid"] = { "data/cellar.ldtk", editor_grid },
  ["prowl.ldtk.entities"] = { "data/cellar.ldtk", maybe "Cellar" },

  ["Zone:nearest"] = { at, maybe(length) },
  ["Zone:contains"] = { at },
  ["Zone:group"] = { at },
  ["Zone:polygon"] = { at },
  ["Zone:can_walk"] = { at, at },
  ["Zone:raycast"] = { at, at },
  ["Zone:wall_distance"] = { at },
  ["Zone:random_point"] = { options { near = point, radius = length, group = integer(1, 2), seed = cell } },
  ["Zone:clamp_step"] = { at, at, maybe(integer(1, 99)), maybe(V.clearance) },
  ["Zone:triangles"] = { V.filled },
  ["Zone:walls"] = { V.filled },
  ["Zone:encode"] = { saving },
  ["Zone:save"] = { scratch_file, saving },
  ["Zone:get"] = { V.id },
  ["Zone:add_obstacle"] = { V.shape, options { id = V.id, enabled = boolean, position = point, angle = angle } },
  ["Zone:add_area"] = { V.name, V.shape, options { id = V.id } },
  ["Zone:add_link"] = {
    record({ from = point, to = point, cost = number(0, 2), kind = V.name }, { both_ways = true, id = V.id }),
  },
  ["Zone:find_path"] = { at, at, options(SEARCH) },
  ["Zone:reachable"] = { at, at, options(SEARCH) },
  ["Zone:start_search"] = { at, at, options(SEARCH) },
  ["Zone:find_paths"] = {
    list(record { from = point, to = point }, 0, 6),
    options(merge(SEARCH, { threads = V.threads, into = list(path, 0, 4) })),
  },
  ["Zone:prepare"] = { record({ background = boolean }, BODY) },
  ["Zone:start_prepare"] = { options(BODY) },
  ["Zone:is_prepared"] = { options(BODY) },
  ["Zone:field"] = { goals, options(merge(BODY, { snap = length })) },
  ["Zone:find_cover"] = {
    at,
    list(point, 1, 3),
    record({ apart = 1 }, merge(BODY, { range = length, taken = list(point, 0, 3), fog = object "Fog", into = path })),
  },
  ["Obstacle:move_to"] = { at, maybe(angle) },
  ["Obstacle:set_enabled"] = { boolean },
  ["Link:set_enabled"] = { boolean },
  ["Path:point"] = { integer(1, 2) },
  ["Path:link"] = { integer(1, 2) },
  ["Path:at"] = { length },
  ["Path:coordinates"] = { V.filled },
  ["Search:step"] = { budget },
  ["Preparation:step"] = { budget },
  ["Field:distance"] = { at },
  ["Field:direction"] = { at },
  ["Field:link"] = { at },

  ["prowl.grid.new"] = { integer(12, 40), integer(12, 40), options { cell_size = 2, origin = { -1, -1 } } },
  ["prowl.grid.from_rows"] = { V.rows, legend },
  ["prowl.grid.decode"] = { grid_text, legend },
  ["prowl.grid.load"] = { "spec/monkey/room.txt", legend },
  ["prowl.grid.from_tiled"] = { "data/cellar.tmj", editor_grid },
  ["prowl.grid.from_ldtk"] = { "data/cellar.ldtk", editor_grid },
  ["Grid:is_blocked"] = { cell, cell },
  ["Grid:is_see_through"] = { cell, cell },
  ["Grid:cost"] = { cell, cell },
  ["Grid:to_world"] = { cell, cell },
  ["Grid:to_cell"] = { at },
  ["Grid:set_blocked"] = { cell, cell, boolean },
  ["Grid:set_see_through"] = { cell, cell, boolean },
  ["Grid:set_cost"] = { cell, cell, one_of(1, length) },
  ["Grid:find_cells"] = { cell, cell, cell, cell, grid_search },
  ["Grid:start_search"] = { cell, cell, cell, cell, grid_search },
  ["Grid:find_path"] = { at, at, grid_search },
  ["Grid:reachable"] = { at, at, grid_search },
  ["Grid:field"] = { goals, options(merge(STEPS, { max_distance = 20, into = object "GridField" })) },
  ["GridSearch:step"] = { budget },
  ["GridSearch:cell"] = { cell, cell },
  ["GridField:step"] = { budget },
  ["GridField:distance"] = { at },
  ["GridField:direction"] = { at },
  ["GridField:direction_away"] = { at },
  ["GridField:next_cell"] = { cell, cell },
  ["GridField:next_cell_away"] = { cell, cell },

  ["prowl.crowd.new"] = {
    stage_zone,
    options { threads = V.threads, seed = cell, plans = cell, defaults = record(SIZE) },
  },
  ["prowl.crowd.decode"] = { V.save "Crowd", record({ zone = stage_zone }, { threads = V.threads }) },
  ["Crowd:add"] = { record(merge(SIZE, { position = point }), merge(AGENT, { id = V.id, heading = angle })) },
  ["Crowd:update"] = { V.seconds },
  ["Crowd:get"] = { V.id },
  ["Crowd:positions"] = { V.filled },
  ["Crowd:near"] = { at, one_of(length, math.huge), V.filled },
  ["Crowd:restore"] = { V.save "Crowd" },
  ["Crowd:move_group"] = {
    list(object "Agent", 0, 4),
    at,
    options { formation = one_of("block", "line", "circle", "keep"), spacing = length, heading = angle },
  },
  ["Agent:move_to"] = { at, options { within = length } },
  ["Agent:follow"] = { function(monkey) return monkey:make "Agent" end, maybe(length) },
  ["Agent:flee"] = { at, maybe(length) },
  ["Agent:wander"] = { options { around = point, radius = length, pause = 0.1 } },
  ["Agent:set_velocity"] = { at },
  ["Agent:face"] = { at },
  ["Agent:teleport"] = { at },
  ["Agent:set_heading"] = { angle },
  ["Agent:set"] = { options(merge(SIZE, AGENT, { heading = angle })) },
  ["Agent:settings"] = { empty },
  ["Agent:path"] = { maybe(path) },

  ["prowl.fog.new"] = {
    one_of(
      record({ zone = stage_zone, cell_size = one_of(0.5, 1, 3) }, FOG),
      record({ zone = stage_zone, cell_size = 1 }, FOG),
      record({ grid = object "Grid" }, FOG),
      record({ width = integer(12, 70), height = integer(12, 70) }, FOG)
    ),
  },
  ["prowl.fog.decode"] = {
    V.save "Fog",
    options { zone = stage_zone, crowd = object "Crowd", async = boolean, threads = V.threads },
  },
  ["Fog:restore"] = { V.save "Fog", options { crowd = object "Crowd", check = boolean } },
  ["Fog:update"] = { V.seconds },
  ["Fog:get"] = { V.id },
  ["Fog:add_explorer"] = { watcher({ radius = length }, EXPLORER) },
  ["Fog:add_stalker"] = { watcher({}, STALKER) },
  ["Fog:state_at"] = { at, maybe(team) },
  ["Fog:cell"] = { cell, cell, maybe(team) },
  ["Fog:line_of_sight"] = { at, at },
  ["Fog:sightings"] = { V.filled },
  ["Fog:explored_fraction"] = { maybe(team) },
  ["Fog:to_cell"] = { at },
  ["Fog:to_world"] = { cell, cell },
  ["Fog:is_opaque"] = { cell, cell },
  ["Fog:height"] = { cell, cell },
  ["Fog:set_opaque"] = { cell, cell, boolean },
  ["Fog:set_height"] = { cell, cell, length },
  ["Fog:share"] = { team, team, boolean },
  ["Fog:is_shared"] = { team, team },
  ["Fog:reveal"] = { V.shape, maybe(team) },
  ["Fog:reset"] = { maybe(team) },
  ["Fog:pixels"] = { pixels },
  ["Fog:write_pixels"] = { function(monkey) return monkey:image() end, options { team = team, blur = boolean } },
  ["Explorer:set"] = { options(merge(EXPLORER, { position = point, agent = object "Agent" })) },
  ["Explorer:set_position"] = { at },
  ["Explorer:can_see"] = { one_of(at, object "Stalker") },
  ["Explorer:seen_stalkers"] = { V.filled },
  ["Stalker:set"] = { options(merge(STALKER, { position = point, agent = object "Agent" })) },
  ["Stalker:set_position"] = { at },
  ["Stalker:is_visible"] = { maybe(team) },
  ["Stalker:last_seen"] = { maybe(team) },
  ["Stalker:last_seen_age"] = { maybe(team) },
  ["Stalker:reveal"] = { V.seconds, maybe(team) },

  ["prowl.world.new"] = {
    record({ zone = stage_zone, fog = maybe(object "Fog") }, { seed = cell, threads = V.threads, forget = length }),
  },
  ["prowl.world.is_world"] = { object "World" },
  ["World:spawn"] = {
    record(
      merge(SIZE, { position = point, team = team, behaviour = behaviour, sight = record { radius = 20 } }),
      merge(AGENT, { id = V.id, memory = { notes = { 1, "two" } }, sight = record({ radius = length }, SIGHT) })
    ),
  },
  ["World:update"] = { V.seconds },
  ["World:get"] = { V.id },
  ["World:define"] = { V.name, behaviour },
  ["World:set_hostile"] = { team, team, boolean },
  ["World:is_hostile"] = { team, team },
  ["World:noise"] = { at, length, maybe(npc) },
  ["World:alert"] = { team, npc },
  ["World:on"] = { event, handler },
  ["World:off"] = { event, handler },
  ["World:post"] = { event, npc },
  ["World:restore"] = { V.save "World" },
  ["NPC:distance_to"] = { at },
  ["NPC:can_see"] = { at },
  ["NPC:can_reach"] = { at },
  ["NPC:target"] = { empty },
  ["NPC:heard"] = { empty },
  ["NPC:contacts"] = { empty },
  ["NPC:random"] = { maybe(cell) },
  ["NPC:random_point"] = { maybe(length) },
  ["NPC:emit"] = { "said", maybe(cell) },
  ["NPC:set"] = { options { team = team, blind = boolean, ignored = boolean } },
  ["NPC:set_behaviour"] = { behaviour },
  ["NPC:move_to"] = { at, record({ within = 30 }, { pace = pace }) },
  ["NPC:face"] = { at },
  ["NPC:wait"] = { V.seconds },
  ["NPC:wait_until"] = { V.callback(true, false), maybe(V.seconds) },
  ["NPC:run"] = { behaviour },
  ["prowl.reveal.new"] = { object "World", team, options { fade = 0.1, duration = length, marker = 0.5 } },
  ["View:get"] = { npc },
  ["prowl.hide_and_seek.new"] = { object "World", options { count = 0.1, duration = length, reach = length } },
  ["Round:start"] = { function(monkey) return monkey:opponents() end },
  ["prowl.mod.compile"] = { MOD, "mod.lua", options { instructions = one_of(5000, 1e6), bytes = one_of(2e4, 1e6) } },
  ["prowl.mod.load"] = { "examples/mods/sentry.lua" },
  ["prowl.mod.reload"] = { function(monkey) return monkey:make("Behaviour", "prowl.mod.compile") end, MOD },

  ["prowl.behaviour.sequence"] = { behaviours },
  ["prowl.behaviour.priority"] = { behaviours },
  ["prowl.behaviour.parallel"] = { behaviours },
  ["prowl.behaviour.loop"] = { behaviour },
  ["prowl.behaviour.when"] = { V.callback(true, false), behaviour },
  ["prowl.behaviour.timeout"] = { V.seconds, behaviour },
  ["prowl.behaviour.cooldown"] = { V.seconds, behaviour },
  ["prowl.behaviour.wait"] = { V.seconds },
  ["prowl.behaviour.wait_until"] = { V.callback(true, false) },
  ["prowl.behaviour.move_to"] = { point, options { within = length, pace = pace } },
  ["prowl.behaviour.face"] = { point },
  ["prowl.behaviour.action"] = { V.callback("running", "success", "failure", 7) },
  ["prowl.behaviour.script"] = { script },
  ["prowl.behaviour.patrol"] = {
    record({ points = list(point, 1, 4) }, { order = one_of("ping_pong", "random"), wait = V.seconds, pace = pace }),
  },
  ["prowl.behaviour.wander"] = { options { around = point, radius = length, wait = V.seconds } },
  ["prowl.behaviour.guard"] = { options { point = point, heading = angle, period = length } },
  ["prowl.behaviour.follow"] = { record({ target = V.id }, { distance = length }) },
  ["prowl.behaviour.chase"] = { options { range = length, reach = length, suspicion = 0.5 } },
  ["prowl.behaviour.search"] = { options { duration = length, radius = length } },
  ["prowl.behaviour.investigate"] = { options { wait = V.seconds } },
  ["prowl.behaviour.flee"] = { options { distance = length } },
  ["prowl.behaviour.hide"] = { options { range = length, distance = length, always = boolean } },
  ["prowl.behaviour.ambush"] = { options { point = point, range = length } },

  ["prowl.svg.new"] = { record({ zone = stage_zone }, { size = 200, title = "<&>", flip = boolean }) },
  ["Picture:line"] = { list(point, 2, 4), style },
  ["Picture:polygon"] = { list(point, 3, 4), style },
  ["Picture:rectangle"] = { point, length, length, style },
  ["Picture:circle"] = { point, length, style },
  ["Picture:text"] = { point, V.name, style },
  ["Picture:marker"] = { point, style },
  ["Picture:key"] = { "red", V.name },
  ["Picture:path"] = { path, style },
  ["Picture:save"] = { scratch_file },
}
