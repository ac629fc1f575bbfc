"""The default search. It learns how predictions depend on parameters, and optimises the criteria on what it learnt."""
