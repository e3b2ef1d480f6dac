#!/usr/bin/env python3
from reviewer.manage import main

if __name__ == "__main__":
    main()
