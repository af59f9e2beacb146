-- What the specs of mesh files share.
local assert = require "luassert"
local files = require "prowl.files"
local lfs = require "lfs"
local prowl = require "prowl"

local support = {}

function support.path(name) return "spec/fixtures/formats/" .. name end
function support.read(name) return assert(files.read(support.path(name))) end

-- `text` with the first `old` replaced.
function support.edit(text, old, new)
  local first, last = text:find(old, 1, true)
  assert(first, "not in the text: " .. old)
  return text:sub(1, first - 1) .. new .. text:sub(last + 1)
end

-- The fixtures called "ell" all hold an L of area 7 at height 0.5, with its inner corner at (3, 1).
function support.assert_ell(zone, message)
  assert(zone, message)
  local info = zone:info()
  assert.near(7, info.area, 1e-6)
  assert.equal(1, info.groups)
  assert.equal(0, info.repairs.flipped)
  for axis, bound in ipairs { 4, 0.5, 4 } do
    assert.near(axis == 2 and 0.5 or 0, info.min[axis], 1e-6)
    assert.near(bound, info.max[axis], 1e-6)
  end
  assert.is_true(zone:contains(0.5, 0.5, 0.5) and zone:contains(3.5, 0.5, 3.5))
  assert.is_false(zone:contains(2.5, 0.5, 1.5))
end

function support.assert_refused(text, bytes, options)
  local zone, message = prowl.zone.decode(bytes, options)
  assert.is_nil(zone, "expected a refusal holding: " .. text)
  assert.matches(text, message, 1, true)
end

-- The names in a folder, in order.
function support.listing(folder)
  local names = {}
  for name in lfs.dir(folder) do
    if name ~= "." and name ~= ".." then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

local function remove(path)
  if lfs.attributes(path, "mode") ~= "directory" then return os.remove(path) end
  for _, name in ipairs(support.listing(path)) do
    remove(path .. "/" .. name)
  end
  lfs.rmdir(path)
end

-- A folder of its own under build/, emptied.
function support.scratch_folder(name)
  local folder = ("build/specs/%s-%s"):format(name, jit and "luajit" or _VERSION:sub(-3))
  remove(folder)
  lfs.mkdir "build"
  lfs.mkdir "build/specs"
  assert(lfs.mkdir(folder))
  return folder
end

return support
