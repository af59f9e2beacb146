-- Plans for from_shapes. An input is four bytes of settings, then shapes: a byte for the role and the form, and points.
-- Points lie on a coarse lattice or a hair off it, so that touching, overlapping and nearly so are all common.
local exercise = require "spec.fuzz.exercise"
local prowl = require "prowl"

local SCALES = { 1, 1, 0.1, 32, 1e-6, 1e5, 1 / 3, 1e-13 }
local ORIGINS = { 0, 0, 0, -7.3, 1e3, 1e6, 1e9, -1e4 }
local RADII = { 0, 0, 0, 0.5, 1, 0.25, 1e-7, 3 }
local WELDS = { false, false, false, 0, 1e-6, 1e-3, 0.3, 2 }
local HAIRS = { 0, 0, 1e-15, -1e-12, 1e-9, -1e-7, 1e-4, 0.5 }
local ROLES = { "walkable", "obstacles", "walls", "areas", "holes", "added" }
local MOST_BYTES = 200

local function read_plan(bytes)
  local at = 0
  local function take()
    at = at + 1
    return bytes:byte(at) or 0
  end
  local scale, origin, radius, weld = SCALES[take() % 8 + 1], ORIGINS[take() % 8 + 1], take() % 8 + 1, take() % 8 + 1
  local function coordinate()
    local byte = take()
    return (origin + byte % 32 + HAIRS[math.floor(byte / 32) + 1]) * scale
  end
  local function length() return (take() % 32 + 1) * scale end
  local plan = { walkable = {}, obstacles = {}, walls = {}, areas = {}, radius = RADII[radius] * scale }
  plan.weld = WELDS[weld] and WELDS[weld] * scale or nil
  local lists, last = setmetatable({ added = {}, holes = {} }, { __index = plan }), nil
  while at < math.min(#bytes, MOST_BYTES) do
    local head, shape = take(), {}
    local role, form = ROLES[head % 8 % #ROLES + 1], math.floor(head / 8) % 8
    if form < 2 and role ~= "walls" then
      shape = { x = coordinate(), y = coordinate() }
      if form == 0 then
        shape.width, shape.height = length(), length()
      end
      if form == 1 then shape.radius = length() / 4 end
    else
      for i = 1, 2 * math.max(form + 1, 2) do
        shape[i] = coordinate()
      end
    end
    shape.see_through, shape.name = head >= 192 or nil, head % 128 < 64 and "mud" or "area_1"
    if role == "holes" and last then last.holes = { shape } end
    last = role ~= "walls" and role ~= "holes" and shape or nil
    table.insert(lists[role], shape)
  end
  return plan, lists.added
end

return {
  run = function(bytes)
    local plan, added = read_plan(bytes)
    local zone = exercise.loaded(prowl.zone.from_shapes(plan))
    if not zone then return end
    for _, shape in ipairs(added) do
      zone:add_obstacle(shape)
    end
    exercise.zone(zone)
  end,
  seeds = function()
    local floor = "\0\0\0\30\30"
    return {
      "\0\0\0\0" .. floor .. "\1\4\4\3\3" .. "\1\8\8\3\3",
      "\0\0\3\0" .. floor .. "\17\2\2\9\3\5\8" .. "\10\15\0\15\20",
      "\2\3\0\5" .. floor .. "\4\5\5\9\9" .. "\3\0\10\30\2" .. "\5\20\20\2\2",
      "\0\0\0\0\24\0\0\20\20\20\0\0\20" .. "\201\15\10\6",
    }
  end,
  words = { "\0\0\0\30\30", "\1\4\4\3\3", "\5\8\8\3\3", "\10\15\0\15\20", "\17\2\2\9\3\5\8", "\21\2\2\9\3\5\8" },
}
