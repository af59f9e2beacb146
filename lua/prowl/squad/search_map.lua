local search_map = {}
function search_map.save() end
function search_map.verify() return false end
function search_map.restore() end
return search_map
