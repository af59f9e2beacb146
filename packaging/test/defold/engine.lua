-- Plays Defold's part in host.cpp: bundles scripts by its rules, runs the sample, and tries what only Defold has.
-- luacheck: read globals setfenv loadstring, globals package.loaders
---@diagnostic disable: deprecated -- it runs on Lua 5.1 alone
local host, project = ...
local tour = assert(loadfile "packaging/test/tour.lua")

---@param path string
---@return string
local function read(path)
  local file = assert(io.open(project .. path, "rb"))
  local content = file:read "*a"
  file:close()
  return content
end

-- The build takes in each module that a literal require names, even in a branch never taken. It must exist.
local bundle = {}
---@param path string
---@return function
local function build(path)
  local source = read(path)
  for name in source:gsub("%-%-[^\n]*", ""):gmatch "%f[%w_]require%s*%(?%s*[\"']([^\"']*)[\"']" do
    if not bundle[name] then
      bundle[name] = true
      bundle[name] = build("/" .. name:gsub("%.", "/") .. ".lua")
    end
  end
  return assert(loadstring(source, "@" .. path))
end
local sample = build "/example/guard.script"

-- One loader takes the place of all the others, package.preload's included.
package.loaders = { function(name) return bundle[name] or "\n\tnot in the bundle" end }

local position, texture = host.vector(0, 0, 0.5), nil
local resources = { ["/levels/square.obj"] = "v 0 0 0\nv 0 0 4\nv 3 0 4\nv 3 0 0\nf 1 2 3 4\n" }
rawset(_G, "sys", { load_resource = function(path) return resources[path] end })
local script = setmetatable({
  vmath = { vector3 = host.vector },
  hash = function(name) return "hash of " .. name end,
  msg = { post = function() end },
  go = { get_position = function() return host.vector(0, 0, 0.5) end, set_position = function(to) position = to end },
  graphics = { TEXTURE_TYPE_2D = 1, TEXTURE_FORMAT_RGBA = 2 },
  buffer = { VALUE_TYPE_UINT8 = 1, create = function(count, streams) return host.buffer(count * streams[1].count) end },
  resource = {
    create_texture = function(path) return path end,
    set_texture = function(_, layout, pixels)
      texture = host.bytes(pixels)
      assert(#texture == layout.width * layout.height * 4, "the buffer should fit the texture")
    end,
    release = function() texture = nil end,
  },
}, { __index = _G })

local self = {}
---@param x number
---@param y number
local function play_until_at(x, y)
  for _ = 1, 900 do
    script.update(self, 1 / 60)
    if math.abs(position.x - x) < 8 and math.abs(position.y - y) < 8 then return end
  end
  error(("the guard stopped at %g, %g"):format(position.x, position.y), 2)
end
setfenv(sample, script)()
script.init(self)
script.update(self, 1 / 60)
local first = texture
play_until_at(544, 288)
assert(texture ~= first and texture == self.fog:pixels { layout = "overlay" }, "the texture should follow the fog")
script.on_input(self, script.hash "touch", { pressed = true, x = 544, y = 96 })
play_until_at(544, 96)
script.final(self)

-- The manual's script, with a player who stands in the guard's way.
local function read_here(path) return assert(io.open(path, "rb")):read "*a" end
local manual, caught = assert(loadstring(read_here("docs/defold.md"):match "```lua\n(.-)```", "@docs/defold.md")), false
resources["/levels/yard.tmx"] = read_here "data/yard.tmx"
script.go.get_position = function() return host.vector(288, 130, 0) end
script.msg.post = function(_, message) caught = message == "caught" end
setfenv(manual, script)()
script.init(self)
play_until_at(288, 145)
for _ = 1, 120 do
  script.update(self, 1 / 60)
end
assert(caught, "the manual's guard should catch the player")

local prowl = require "prowl.prowl"
tour(prowl)
for _, name in ipairs { "prowl.svg", "prowl.testing" } do
  bundle[name] = build("/" .. name:gsub("%.", "/") .. ".lua")
  assert(type(require(name)) == "table")
end

local vector = host.vector
assert(not pcall(function() return vector(1, 2, 3)[1] end), "the stand-in should raise on unknown keys")
local zone = assert(prowl.zone.load "levels/square.obj")
assert(zone:find_path(vector(0, 0, 0), vector(3, 0, 4)):length() == 5)
local flat = assert(prowl.zone.load("/levels/square.obj", { dimensions = 2 }))
assert(flat:find_path(vector(0, 9, 0), vector(3, 9, 4)):length() == 5)
local corners = { vector(0, 0, 0), vector(8, 0, 0), vector(8, 8, 0), vector(0, 8, 0) }
local room = assert(prowl.zone.from_shapes { walkable = { corners } })
assert(prowl.zone.new({ vertices = corners, faces = { { 1, 2, 3, 4 } }, dimensions = 2 }):info().area == 64)
room:add_obstacle({ x = 3, y = 3, width = 1, height = 1 }):move_to(vector(4, 4, 0))
assert(room:add_link { from = vector(1, 1, 0), to = vector(7, 7, 0) })
assert(room:field({ vector(7, 7, 0) }):distance(vector(7, 6, 0)) == 1)
assert(room:field(vector(7, 7, 0)):distance(vector(7, 6, 0)) == 1)

-- Every behaviour that takes a place takes a vector.
local B, here, there = prowl.behaviour, vector(1, 1, 0), vector(6, 2, 0)
local fog = prowl.fog.new { zone = room, cell_size = 0.5 }
local world = prowl.world.new { zone = room, fog = fog, defaults = { radius = 0.3, speed = 3, sight = { radius = 4 } } }
world:on("script_error", function(_, message) error(message) end)
for _, behaviour in ipairs {
  B.move_to(there),
  B.face(there),
  B.patrol { points = { here, there } },
  B.script(function(npc) return npc:face(there) and npc:move_to(there) end),
} do
  local npc = assert(world:spawn { position = here, behaviour = behaviour })
  world:noise(there, 10)
  for _ = 1, 30 do
    world:update(0.1)
  end
  assert(npc:status() ~= "failure")
  npc.agent:set_velocity(vector(1, 0, 0))
  npc:remove()
end

local width, height = fog:size()
assert(host.bytes(fog:write_pixels(host.buffer(width * height))) == fog:pixels { layout = "light" })
for wrong, complaint in pairs { [host.buffer(7)] = "holds 7 bytes", [here] = "a Defold buffer" } do
  local filled, message = pcall(fog.write_pixels, fog, wrong)
  assert(not filled and message:find(complaint, 1, true), message)
end

-- The editor's file has every function of every part.
local api = read "/prowl/api/prowl.script_api"
for part in pairs(getmetatable(prowl).parts) do
  local functions = prowl[part]
  local members = type(functions) == "table" and assert(api:match('\n  %- name: "' .. part .. '"(.-)\n ? ?%- '), part)
  for name, value in pairs(members and functions or {}) do
    assert(type(value) ~= "function" or members:find('\n    - name: "' .. name .. '"', 1, true), part .. "." .. name)
  end
end
print "The Defold package passed"
