#nullable enable
using System;
using System.Collections.Generic;

namespace Rigtool.Internal
{
    /// <summary>Square cells on the ground, each as wide as the furthest that two fighters can touch.</summary>
    sealed class Grid
    {
        const double MostCell = 1 << 30;

        /// <summary>The last entry in each cell.</summary>
        readonly Dictionary<long, int> cells = new Dictionary<long, int>();
        (Vec Feet, double SpanM, int Previous)[] entries = Array.Empty<(Vec, double, int)>();
        int[] near = Array.Empty<int>();
        double cellM;

        public void Reserve(int count)
        {
            if (entries.Length >= count) return;
            (entries, near) = (new (Vec, double, int)[2 * count], new int[2 * count]);
            cells.EnsureCapacity(2 * count);
        }

        public void Fill(List<Placement> fighters)
        {
            cells.Clear();
            cellM = 1e-3;
            for (int index = 0; index < fighters.Count; index++)
            {
                entries[index] = (fighters[index].Feet, fighters[index].SpanM, -1);
                cellM = Math.Max(cellM, 2 * entries[index].SpanM);
            }
            for (int index = 0; index < fighters.Count; index++)
            {
                long cell = Cell(entries[index].Feet, 0, 0);
                entries[index].Previous = Last(cell);
                cells[cell] = index;
            }
        }

        /// <summary>The indices of the others that this one might touch.</summary>
        public ReadOnlySpan<int> Near(int fighter)
        {
            var (feet, spanM, _) = entries[fighter];
            int count = 0;
            for (int x = -1; x <= 1; x++)
                for (int z = -1; z <= 1; z++)
                    for (int other = Last(Cell(feet, x, z)); other >= 0; other = entries[other].Previous)
                    {
                        double mostM = spanM + entries[other].SpanM;
                        if (other != fighter && (entries[other].Feet - feet).Squared <= mostM * mostM)
                            near[count++] = other;
                    }
            return near.AsSpan(0, count);
        }

        int Last(long cell) => cells.TryGetValue(cell, out int last) ? last : -1;

        // A long's hash is its two halves' XOR, which would put whole diagonals in one bucket without the odd factor.
        long Cell(Vec feet, int x, int z) => (Along(feet.X) + x) * 0x1_9E37_79B1 + Along(feet.Z) + z;

        long Along(double metres) => (long)Math.Floor(Math.Clamp(metres / cellM, -MostCell, MostCell));
    }
}
