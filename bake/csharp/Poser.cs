#nullable enable
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Rigtool.Internal
{
    /// <summary>From a recipe to points: blend each joint as Godot does, then follow the chain of joints.</summary>
    sealed class Poser
    {
        const int TransformFloats = 12;

        public readonly Recipe Recipe = new Recipe();
        readonly Rig rig;
        // The pose so far, and how much each layer shows of each joint, block by block.
        readonly VectorLanes[] translations, scales;
        readonly QuaternionLanes[] rotations;
        readonly Vector<float>[] shown;
        readonly TransformLanes[] locals;
        readonly int[] lanes;
        /// <summary>The world's, then each joint's.</summary>
        readonly Transform[] transforms;

        struct Transform
        {
            public Vector4 X, Y, Z, Origin;

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public readonly Vector4 Turn(float x, float y, float z) =>
                X * new Vector4(x) + Y * new Vector4(y) + Z * new Vector4(z);

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public readonly Vector3 Place(Vector3 point)
            {
                Vector4 placed = Turn(point.X, point.Y, point.Z) + Origin;
                return new Vector3(placed.X, placed.Y, placed.Z);
            }
        }

        public Poser(Rig rig)
        {
            this.rig = rig;
            (translations, scales) = (new VectorLanes[rig.Blocks], new VectorLanes[rig.Blocks]);
            rotations = new QuaternionLanes[rig.Blocks];
            shown = new Vector<float>[rig.Masks.Length * rig.Blocks];
            locals = new TransformLanes[rig.Blocks];
            transforms = new Transform[rig.Parents.Length + 1];
            lanes = new int[rig.Parents.Length];
            for (int joint = 0; joint < lanes.Length; joint++)
                lanes[joint] = Rig.Lane(joint, TransformFloats);
        }

        public void Pose(ref Playhead playhead, double yawRad, Span<Vector3> points)
        {
            Recipe.Set(ref playhead, 0, playhead.Dials.Blend);
            PoseRecipe(playhead.AimPitchRad, yawRad, points);
        }

        /// <summary>Game metres from the feet, turned by the yaw.</summary>
        public void PoseRecipe(double aimPitchRad, double yawRad, Span<Vector3> points)
        {
            var yaw = new Angle(yawRad);
            float scale = rig.PointScale, cos = (float)yaw.Cos * scale, sin = (float)yaw.Sin * scale;
            ref Transform world = ref transforms[0];
            world.X = new Vector4(cos, 0, -sin, 0);
            world.Y = new Vector4(0, scale, 0, 0);
            world.Z = new Vector4(sin, 0, cos, 0);

            ReadOnlySpan<Slot> slots = Recipe.Slots;
            var wanted = rig.Points;
            if (slots.Length == 1 && aimPitchRad == 0 && IsBaked(slots[0]))
            {
                int row = (int)(slots[0].Time / Units.Subticks) * wanted.Length;
                ReadOnlySpan<Vector3> baked = slots[0].Track.Points.AsSpan(row, wanted.Length);
                for (int i = 0; i < baked.Length; i++)
                    points[i] = world.Place(baked[i]);
                return;
            }
            Mix(slots);
            FollowChain(aimPitchRad, yaw);
            for (int i = 0; i < wanted.Length; i++)
                points[i] = transforms[wanted[i].Joint + 1].Place(wanted[i].Offset);
        }

        static bool IsBaked(in Slot slot) => slot.Time % Units.Subticks == 0 && slot.Time < slot.Track.Length;

        void Mix(ReadOnlySpan<Slot> slots)
        {
            for (int block = 0; block < locals.Length; block++)
            {
                translations[block] = rig.Translations[block];
                rotations[block] = rig.Rotations[block];
                scales[block] = rig.Scales[block];
            }
            CoverLayers(slots);
            foreach (ref readonly Slot slot in slots)
            {
                JointKeys keys = slot.Track.Keys;
                long time = Math.Min(slot.Time, (keys.Count - 1L) * Units.Subticks);
                int key = (int)(time / Units.Subticks), at = key * locals.Length;
                float along = time % Units.Subticks / (float)Units.Subticks;
                if (along == 0) AddTurns(slot, at);
                else AddTurnsBetweenKeys(slot, at, along);
                if (keys.Moves.Blocks > 0) AddOffsets(translations, keys.Moves, slot, key, along);
                if (keys.Growths.Blocks > 0) AddOffsets(scales, keys.Growths, slot, key, along);
            }
            for (int block = 0; block < locals.Length; block++)
            {
                rotations[block].WriteBasis(scales[block], ref locals[block]);
                locals[block].Origin = translations[block];
            }
        }

        /// <summary>Each layer covers those before it, where its mask is.</summary>
        void CoverLayers(ReadOnlySpan<Slot> slots)
        {
            int blocks = locals.Length;
            Span<Vector<float>> uncovered = shown.AsSpan(0, blocks);
            for (int block = 0; block < blocks; block++)
                uncovered[block] = Vector<float>.One;
            for (int layer = rig.Masks.Length - 1; layer > Rules.Base; layer--)
            {
                float amount = 0;
                foreach (ref readonly Slot slot in slots)
                    if (slot.Layer == layer) amount += slot.Weight;
                Vector<float>[] mask = rig.Masks[layer];
                for (int block = 0; block < blocks; block++)
                {
                    shown[layer * blocks + block] = uncovered[block] * mask[block];
                    uncovered[block] *= Vector<float>.One - mask[block] * amount;
                }
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        Vector<float> Weight(in Slot slot, int block) => shown[slot.Layer * locals.Length + block] * slot.Weight;

        void AddTurns(in Slot slot, int at)
        {
            VectorLanes[] turns = slot.Track.Keys.Turns;
            for (int block = 0; block < rotations.Length; block++)
            {
                ref QuaternionLanes rotation = ref rotations[block];
                rotation = rotation.Times(QuaternionLanes.FromRotationVector(turns[at + block], Weight(slot, block)));
            }
        }

        void AddTurnsBetweenKeys(in Slot slot, int at, float along)
        {
            JointKeys keys = slot.Track.Keys;
            for (int block = 0; block < rotations.Length; block++)
            {
                var start = QuaternionLanes.FromRotationVector(keys.Turns[at + block], Vector<float>.One);
                var arc = QuaternionLanes.FromRotationVector(keys.Arcs[at + block], new Vector<float>(along));
                VectorLanes turn = start.Times(arc).ToRotationVector();
                ref QuaternionLanes rotation = ref rotations[block];
                rotation = rotation.Times(QuaternionLanes.FromRotationVector(turn, Weight(slot, block)));
            }
        }

        void AddOffsets(
            VectorLanes[] sums, (VectorLanes[] Offsets, int Blocks) keys, in Slot slot, int key, float along)
        {
            for (int block = 0, at = key * keys.Blocks; block < keys.Blocks; block++)
            {
                Vector<float> weight = Weight(slot, block);
                sums[block].Add(keys.Offsets[at + block], weight * (1 - along));
                if (along > 0) sums[block].Add(keys.Offsets[at + keys.Blocks + block], weight * along);
            }
        }

        void FollowChain(double aimPitchRad, Angle yaw)
        {
            bool isAimed = aimPitchRad != 0 && rig.AimCount > 0;
            Angle share = isAimed ? new Angle(aimPitchRad / rig.AimCount) : default;
            ReadOnlySpan<float> floats = MemoryMarshal.Cast<TransformLanes, float>(locals.AsSpan());
            (Transform[] all, int[] parents) = (transforms, rig.Parents);
            for (int joint = 0; joint < parents.Length; joint++)
            {
                int n = Vector<float>.Count;
                ReadOnlySpan<float> local = floats.Slice(lanes[joint], (TransformFloats - 1) * n + 1);
                Transform parent = all[parents[joint] + 1];
                ref Transform own = ref all[joint + 1];
                own.Origin = parent.Turn(local[9 * n], local[10 * n], local[11 * n]) + parent.Origin;
                if (isAimed && rig.Aims[joint]) parent = Bent(parent, share, yaw.AboutY(rig.AimAxis));
                own.X = parent.Turn(local[0], local[n], local[2 * n]);
                own.Y = parent.Turn(local[3 * n], local[4 * n], local[5 * n]);
                own.Z = parent.Turn(local[6 * n], local[7 * n], local[8 * n]);
            }
        }

        // The turn is in the parent's space, since a bone in Godot can hold no shear.
        static Transform Bent(Transform parent, Angle angle, Vec axis)
        {
            Vec x = Column(parent.X), y = Column(parent.Y), z = Column(parent.Z);
            Vec ownAxis = new Vec(Vec.Dot(x, axis), Vec.Dot(y, axis), Vec.Dot(z, axis)).Unit;
            if (Vec.Dot(Vec.Cross(x, y), z) < 0) ownAxis *= -1;
            return new Transform { X = Turned(Vector3.UnitX), Y = Turned(Vector3.UnitY), Z = Turned(Vector3.UnitZ) };

            static Vec Column(Vector4 column) => new Vec(column.X, column.Y, column.Z);

            Vector4 Turned(Vector3 unit)
            {
                Vector3 turned = angle.About(ownAxis, unit).Rounded();
                return parent.Turn(turned.X, turned.Y, turned.Z);
            }
        }
    }
}
