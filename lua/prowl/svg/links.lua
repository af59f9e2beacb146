-- Lists a zone's links as plain tables.

---@param zone any a Zone
---@return { id: prowl.Id, from: number[], to: number[], both_ways: boolean, kind: string?, enabled: boolean }[]
return function(zone)
  local links = {}
  for member in zone:each() do
    if member:type() == "link" then
      local link = member:settings()
      link.id, link.enabled = member:id(), member:is_enabled()
      links[#links + 1] = link
    end
  end
  return links
end
