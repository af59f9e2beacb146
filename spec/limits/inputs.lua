-- Outsized inputs, for the children that spec/limits runs and for bench/scaling.lua.
local files = require "prowl.files"
local prowl = require "prowl"
local reseal = require("spec.fuzz.inputs").reseal

local make = {}

function make.square(side) return { x = 0, y = 0, width = side, height = side } end

function make.field(side, radius)
  return assert(prowl.zone.from_shapes { walkable = { make.square(side) }, radius = radius })
end

-- A flat list of corners round a circle.
function make.ring(corners, radius, centre)
  local ring = {}
  for i = 1, corners do
    local x, y = prowl.math.direction(2 * math.pi * i / corners)
    ring[2 * i - 1], ring[2 * i] = centre + radius * x, centre + radius * y
  end
  return ring
end

-- A plan with about `count` thin pillars, one somewhere in each square of side 10.
function make.pillars(count, radius)
  local side, pillars, random = math.floor(math.sqrt(count) + 0.5), {}, require "spec.support.random"(1)
  for i = 0, side * side - 1 do
    local x, y = i % side * 10 + random.number(1, 8), math.floor(i / side) * 10 + random.number(1, 8)
    pillars[i + 1] = { x = x, y = y, width = 0.5, height = 0.5 }
  end
  return { walkable = { make.square(side * 10) }, obstacles = pillars, radius = radius }
end

-- A mesh of square floors, 3 above one another.
function make.floors(count, side)
  local mesh = { vertices = {}, faces = {} }
  for floor = 1, count do
    local last = 4 * floor
    for i, corner in ipairs { { 0, 0 }, { 0, side }, { side, side }, { side, 0 } } do
      mesh.vertices[last - 4 + i] = { corner[1], 3 * floor, corner[2] }
    end
    mesh.faces[floor] = { last - 3, last - 2, last - 1, last }
  end
  return mesh
end

function make.copies(count, item)
  local list = {}
  for i = 1, count do
    list[i] = item
  end
  return list
end

function make.fixture(name) return assert(files.read("spec/fixtures/" .. name)) end

-- Gives what `use` makes of a file with this content, and then zeros up to `size` that take no room on the disk.
function make.with_file(content, use, size)
  local path = os.tmpname()
  local file = assert(io.open(path, "wb"))
  file:write(content)
  if size then assert(file:seek("set", size - 1) and file:write "\0") end
  file:close()
  local result, message = use(path)
  os.remove(path)
  return result, message
end

function make.tiled(width, height, layers)
  return { width = width, height = height, tilewidth = 1, tileheight = 1, layers = layers }
end

function make.ldtk(side, layer) return { levels = { { pxWid = side, pxHei = side, layerInstances = { layer } } } } end

-- Puts four bytes of 2^31 - 1 at an offset.
function make.huge_at(bytes, offset) return bytes:sub(1, offset) .. "\255\255\255\127" .. bytes:sub(offset + 5) end

function make.varint(value)
  local low = value % 128
  return value < 128 and string.char(low) or string.char(low + 128) .. make.varint((value - low) / 128)
end

-- Appends the checksum of a binary save.
function make.seal(body) return reseal(body .. "checksum") end

-- Tries a binary save with a huge count in place of each byte in turn. Gives how many were refused, and how many of
-- those for want of memory.
function make.inflate_each_byte(save, decode)
  local body, refused, starved = save:sub(1, -9), 0, 0
  assert(make.seal(body) == save)
  for at = 9, #body do
    for _, count in ipairs { 2 ^ 20, 2 ^ 31 - 1 } do
      local ran, result, message =
        pcall(decode, make.seal(body:sub(1, at - 1) .. make.varint(count) .. body:sub(at + 1)))
      if not (ran and result) then refused = refused + 1 end
      if tostring(message or result):find "memory" then starved = starved + 1 end
    end
  end
  return ("%s refused, %d for memory"):format(refused > #body and "most" or "few", starved)
end

return make
