-- A short walk through every part of Prowl, which each package and platform must pass. It reads no file.
-- Run it as a script, or call its chunk with the library.
local prowl = type((...)) == "table" and ... or require "prowl"
local B = prowl.behaviour

---@param expected number
---@param actual number
local function near(expected, actual)
  local is_near = math.abs(expected - actual) < 1e-3
  if not is_near then error(("expected %g, got %g"):format(expected, actual), 2) end
end

-- Where the machine has it, a locale that writes 1,5.
local locale = os.setlocale(nil, "numeric")
local _ = os.setlocale("de_DE.UTF-8", "numeric") or os.setlocale("German", "numeric")
local triangle, message = prowl.zone.decode '{"positions": [0,0,0, 0,0,2.5, 1.5,0,0], "indices": [0,1,2]}'
os.setlocale(locale, "numeric")
near(1.875, assert(triangle, message):info().area)

-- Round the end of a wall: two 3-4-5 triangles and the wall's thickness.
local zone = assert(prowl.zone.from_shapes {
  walkable = { { x = 0, y = 0, width = 10, height = 10 } },
  obstacles = { { x = 4, y = -1, width = 2, height = 6 } },
})
near(12, zone:find_path(1, 1, 9, 1):length())
near(12, zone:prepare():find_path(1, 1, 9, 1):length())
near(12, assert(prowl.zone.decode(zone:encode())):find_path(1, 1, 9, 1):length())
local trip = { from = { 1, 1 }, to = { 9, 1 } }
near(12, zone:find_paths({ trip, trip, trip }, { threads = 2 })[3]:length())

local floor = { vertices = { { 0, 0, 0 }, { 0, 0, 9 }, { 9, 0, 9 }, { 9, 0, 0 } }, faces = { { 1, 2, 3, 4 } } }
near(5, assert(prowl.zone.bake(floor)):find_path(2, 0, 2, 5, 0, 6):length())

local raised, complaint = pcall(zone.find_path, zone, "here")
assert(not raised and tostring(complaint):find "from", complaint)

local grid = assert(prowl.grid.from_rows { ".#.", ".#.", "..." })
near(6, grid:find_cells(1, 1, 3, 1):length())

local fog = prowl.fog.new { zone = zone, cell_size = 0.25 }
local world = prowl.world.new { zone = zone, fog = fog, defaults = { radius = 0.3, speed = 3 } }
local errand = assert(prowl.mod.compile("return behaviour.script(function(npc) npc:move_to { 9, 1 } end)", "errand"))
local scout = assert(world:spawn { position = { 1, 1 }, team = 1, sight = { radius = 6 }, behaviour = errand })
local guard = assert(world:spawn { position = { 9, 3 }, team = 2, behaviour = B.wait(60) })
local revealed
world:on("revealed", function(npc) revealed = npc end)
world:update(1 / 30)
assert(not revealed and fog:state_at(9, 3) == "hidden", "the wall should hide the guard")
for _ = 1, 300 do
  world:update(1 / 30)
end
local x, y = scout:position()
assert(math.abs(x - 9) < 0.5 and math.abs(y - 1) < 0.5, "the scout should have arrived")
assert(revealed == guard, "the scout should have seen the guard")

print("Prowl " .. prowl.version .. " works on " .. (rawget(_G, "jit") and "LuaJIT" or _VERSION))
