repo:
  namespace: map_profile
  api: v2.0
