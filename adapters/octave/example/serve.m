addpath(fullfile(getenv('COGFRONT_ADAPTERS'), 'octave'));
cogfront_serve(@context);
