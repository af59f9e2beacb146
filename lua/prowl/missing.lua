-- In a build of only some parts, puts a function that names the missing part in place of each that was left out.

-- By part: the sections of the native module that it brings, and what it adds to the zone's.
local PARTS = {
  {
    name = "nav",
    functions = { "new", "from_shapes" },
    methods = "add_obstacle add_area add_link add_concealment add_door add_ground attach set_level_enabled "
      .. "encode encode_changes restore_changes prepare start_prepare is_prepared sync",
  },
  { name = "grid", sections = { "grid" }, functions = { "from_grid" } },
  {
    name = "sense",
    methods = "can_see exposure cast_ray sight_polygon set_occluders hear set_muffling muffling find_cover",
  },
  { name = "crowd", sections = { "crowd" } },
  { name = "fog", sections = { "fog" } },
}

-- The modules that need both crowds and senses.
local WORLD_MODULES = { "world", "behaviour", "mod", "reveal", "hide_and_seek", "import.level", "testing" }

---@param parts string
---@return function
local function refusal(parts)
  local message = "this build of Prowl lacks the part %s; build it again with that in PARTS"
  return function() error(message:format(parts), 2) end
end

---@param refuse function
---@return table section in which every name is that function
local function absent_section(refuse)
  return setmetatable({}, { __index = function() return refuse end })
end

---@param core table
return function(core)
  core.methods.Zone = core.methods.Zone or {}
  core.zone = core.zone or absent_section(refusal "'nav'")
  for _, part in ipairs(PARTS) do
    local refuse, lacks = refusal("'" .. part.name .. "'"), not core.parts[part.name]
    for _, name in ipairs(lacks and part.sections or {}) do
      core[name] = absent_section(refuse)
    end
    for _, name in ipairs(lacks and part.functions or {}) do
      core.zone[name] = refuse
    end
    for name in (lacks and part.methods or ""):gmatch "%S+" do
      core.methods.Zone[name] = refuse
    end
  end
  local lacking = not core.parts.crowd and "'crowd'" or not core.parts.sense and "'sense'"
  for _, name in ipairs(lacking and WORLD_MODULES or {}) do
    package.loaded["prowl." .. name] = absent_section(refusal(tostring(lacking)))
  end
end
