-- What each layer, tile and object of a level means: by the user's options, or else by its names and properties.
local data = require "prowl.import.editors.data"

---Equal roles are one table, so that they can be compared.
---@class prowl.editors.Role
---@field solid? boolean
---@field see_through? boolean blocks movement alone, solid or not
---@field walkable? boolean
---@field area? string
---@field cost? number

---@class prowl.editors.Selector
---@field option string
---@field field string of a role
---@field value any

---@class prowl.editors.Roles
---@field none prowl.editors.Role
---@field private selectors table<string|number, prowl.editors.Selector[]>
---@field package matched table<string, boolean> by option
---@field private names table<string|number, true> that the level has
---@field private guesses_solid boolean
---@field private known table<string, prowl.editors.Role>
local Roles = {}
Roles.__index = Roles

local SOLID_WORDS = data.set_of [[solid solids wall walls collision collisions collidable collidables collider colliders
  collide collides obstacle obstacles]]
local HARMLESS_WORDS = data.set_of [[no non not top tops shadow shadows deco decor decoration decorations light lights
  background bg]]
-- What people draw on a collision layer that does not block.
local PASSABLE_WORDS = data.set_of [[ladder ladders stair stairs rope ropes vine vines climbable trigger triggers spawn
  checkpoint empty air walkable passable]]
local OPTIONS = { "solid", "see_through", "walkable", "areas", "costs" }

local fold = data.fold

---@param name string
---@param by_last_word? boolean since a "wall torch" is a torch
---@return boolean
---@return boolean? is_passable
local function sounds_solid(name, by_last_word)
  local solid, is_passable = false, false
  for word in fold((name:gsub("([a-z])([A-Z])", "%1 %2"))):gmatch "[a-z]+" do
    if HARMLESS_WORDS[word] then return false end
    solid = SOLID_WORDS[word] or (solid and not by_last_word)
    is_passable = PASSABLE_WORDS[word] and not solid
  end
  return solid, is_passable
end

---@param option string
---@param choice any a name, a number, or a list of them
---@param field string
---@param value any
function Roles:select(option, choice, field, value)
  for _, key in ipairs(type(choice) == "table" and choice or { choice }) do
    key = type(key) == "string" and fold(key) or key
    self.selectors[key] = self.selectors[key] or {}
    table.insert(self.selectors[key], { option = option, field = field, value = value })
    self.matched[option] = false
  end
end

---@param role prowl.editors.Role
---@param key string|number
function Roles:apply(role, key)
  self.names[key] = true
  for _, selector in ipairs(self.selectors[key] or {}) do
    self.matched[selector.option] = true
    -- Of two areas or costs the greater counts, whatever order they are met in.
    local held = role[selector.field]
    if selector.value == true or not held or selector.value > held then role[selector.field] = selector.value end
  end
end

---@param role prowl.editors.Role
---@param properties table
function Roles:apply_properties(role, properties)
  local marked
  for name, value in pairs(properties) do
    if type(name) == "string" and type(value) == "boolean" then
      if value then self:apply(role, fold(name)) end
      if self.guesses_solid and sounds_solid(name, true) then marked = marked or value end
    end
  end
  if marked ~= nil then role.solid = marked or nil end
  if properties.see_through == true then role.see_through = true end
end

---The role of a thing that lies in, or is made from, something of the role `parent`.
---@param parent prowl.editors.Role
---@param keys (string|number)[] its names, and its number
---@param properties? table
---@param is_object? boolean
---@return prowl.editors.Role
function Roles:of(parent, keys, properties, is_object)
  local role = {}
  for field, value in pairs(parent) do
    role[field] = value
  end
  local is_passable = false
  for _, key in ipairs(keys) do
    self:apply(role, type(key) == "string" and fold(key) or key)
    if self.guesses_solid and type(key) == "string" then
      local solid, passable = sounds_solid(key, is_object)
      role.solid, is_passable = solid or role.solid, is_passable or passable or false
    end
  end
  if is_passable then role.solid = nil end
  if properties then self:apply_properties(role, properties) end
  if self.guesses_solid and (role.solid or role.see_through) then self.matched.solid = true end

  local flags = (role.solid and 1 or 0) + (role.see_through and 2 or 0) + (role.walkable and 4 or 0)
  local key = ("%d %.17g %s"):format(flags, role.cost or 0, role.area or "")
  self.known[key] = self.known[key] or role
  return self.known[key]
end

---Lets these names satisfy the options, though nothing in this level has them.
---@param names string[]
function Roles:know(names)
  for _, name in ipairs(names) do
    self:apply({}, fold(name))
  end
end

---Whether a letter was dropped, added, changed or swapped with the next. "Walls1" is no slip for "Walls2".
---@param a string
---@param b string
---@return boolean
local function is_slip(a, b)
  if math.abs(#a - #b) > 1 or math.min(#a, #b) < 3 or a:gsub("%d", "") == b:gsub("%d", "") then return false end
  local at = 1
  while a:byte(at) == b:byte(at) do
    at = at + 1
  end
  if #a ~= #b then return a:sub(at + 1) == b:sub(at) or a:sub(at) == b:sub(at + 1) end
  local is_swap = a:sub(at, at + 1) == b:sub(at, at + 1):reverse()
  return a:sub(at + (is_swap and 2 or 1)) == b:sub(at + (is_swap and 2 or 1))
end

---One list of names may serve levels that each lack some. But a name that the level lacks is a mistake if it is all
---but one that the level has and no option uses.
---@return string? cause
function Roles:find_slip()
  local causes = {}
  for key, selectors in pairs(self.selectors) do
    for name in pairs(type(key) == "string" and not self.names[key] and self.names or {}) do
      if
        type(name) == "string"
        and not self.selectors[name]
        and is_slip(key --[[@as string]], name)
      then
        local option = selectors[1].option
        causes[#causes + 1] = ([[the option '%s' names "%s", which is not there; is it "%s"?]]):format(
          option,
          key,
          name
        )
      end
    end
  end
  table.sort(causes)
  return causes[1]
end

---Complains unless each option named something in the level, and no name is misspelt.
---@param place string
---@param found string what the level does have
---@return string? complaint
function Roles:check(place, found)
  for _, option in ipairs(OPTIONS) do
    if self.matched[option] == false then
      local cause = ("the option '%s' matches nothing"):format(option)
      if option == "solid" and self.guesses_solid then
        cause = "nothing is named or marked as solid, wall or collision; "
          .. "say what blocks with the option 'solid', or pass solid = {} if nothing does"
      end
      return ("%s: %s. %s"):format(place, cause, found)
    end
  end
  local slip = self:find_slip()
  return slip and ("%s: %s %s"):format(place, slip, found)
end

---@param options table checked already
---@return prowl.editors.Roles
return function(options)
  local solid = options.solid or options.blocked
  local roles = setmetatable({ selectors = {}, names = {}, matched = {}, known = {}, guesses_solid = not solid }, Roles)
  roles.none = roles:of({}, {})
  if not solid and not options.walkable then roles.matched.solid = false end
  roles:select("solid", solid, "solid", true)
  roles:select("see_through", options.see_through, "see_through", true)
  roles:select("walkable", options.walkable, "walkable", true)
  for name, choice in pairs(options.areas or {}) do
    roles:select("areas", choice, "area", name)
  end
  for choice, cost in pairs(options.costs or {}) do
    roles:select("costs", choice, "cost", cost)
  end
  return roles
end
